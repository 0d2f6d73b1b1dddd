"""Keeping reference lists behind findings, unless a query asks for them.

The titles in a paper's reference list echo any question on its topic, and answer none.
"""

from __future__ import annotations

import re

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from synthyard_corpus.analysis.words import text_terms
from synthyard_corpus.index.arrays import Flags, Floats, Ints, best_first
from synthyard_corpus.index.index import Index

_UNASKED_WEIGHT = 0.4
_ASKING = (
    "references", "reference list", "bibliograph", "cite", "citation", "et al",
    "literaturverzeichnis", "zitier", "références", "referencias", "referências", "bibliograf",
    "литератур", "参考文献", "引用", "참고문헌",
)  # fmt: skip
# Fewer terms in a row are a topic, and not a title.
_SHORTEST_TITLE = 5
_CANDIDATES = 5
_YEAR = re.compile(r"\b(1[6-9]|20)\d\d\b")
_BOILERPLATE = re.compile(
    r"(?:^|[/\d.] )(?:acknowledge?ments?|copyright(?: notice)?)$", re.IGNORECASE
)
_ASKS_FOR_BOILERPLATE = re.compile(
    r"\b(?:who|fund|grant|pay|paid|support|sponsor|thank|acknowledg|contribut|help|review|credit"
    r"|copy|licen|reus|permi|rights?\b|public domain)",
    re.IGNORECASE,
)


def is_boilerplate(heading: str | None, query: str) -> bool:
    """Thanks and notices are short, so their document's title alone makes them a good match."""
    return bool(_BOILERPLATE.search(heading or "")) and not _ASKS_FOR_BOILERPLATE.search(query)


class References:
    """What each excerpt's score is multiplied by, judged by a query's best matches of words."""

    def __init__(
        self, index: Index, query: str, excerpts: Ints, scores: Floats, is_reference: Flags
    ) -> None:
        self._index = index
        self._weight = 1.0
        self._named: list[int] = []
        text = f" {query.casefold()}"
        if any((f" {words}" if words.isascii() else words) in text for words in _ASKING):
            return
        entry, other = (float(scores[own].max(initial=0)) for own in (is_reference, ~is_reference))
        # A list repeats the words of a topic so often that no fixed weight would keep it behind.
        self._weight = _UNASKED_WEIGHT * (other / entry if 0 < other < entry else 1)
        for excerpt in excerpts[best_first(scores * is_reference, _CANDIDATES)].tolist():
            entries = index.facts_in(np.array([excerpt])).tolist()
            if any(_names_entry(query, index.terms_of(each)) for each in entries):
                self._named.append(excerpt)

    def weights(self, excerpts: Ints) -> Floats:
        is_unasked = self._index.is_reference[excerpts] & ~np.isin(excerpts, self._named)
        return np.where(is_unasked, self._weight, 1.0)


def _names_entry(query: str, entry: Ints) -> bool:
    """Whether the query is the entry's title, or words of it with its year, as in "Ng 2019"."""
    terms = text_terms(query)
    if query.endswith(("?", "？")) or not 1 < len(terms) <= len(entry):
        return False
    if _YEAR.search(query):
        return set(terms) <= set(entry.tolist())
    runs = sliding_window_view(entry, len(terms))
    return len(terms) >= _SHORTEST_TITLE and bool((runs == terms).all(axis=1).any())
