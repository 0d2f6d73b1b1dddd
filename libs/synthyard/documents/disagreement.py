"""Figures and dates in a document that another source, also shown to the agent, contradicts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from synthyard.documents.layout import Piece
from synthyard.documents.model import Disagreement, Position
from synthyard.documents.statements import LEAST_SHARED, Statement, differences
from synthyard.documents.support import lexicon
from synthyard.documents.support.figures import agrees
from synthyard.documents.support.reading import read
from synthyard.jobs.evidence import Passage
from synthyard.text.sentences import split_sentences
from synthyard.text.tokens import search_terms

_DIGIT = re.compile(rf"[\d{''.join(lexicon.HAN_DIGITS)}]")
_FIGURE_WORDS = frozenset(search_terms(" ".join([*lexicon.NUMERALS, *lexicon.MONTHS]))) - {"one"}
# Looser than the test that follows, since it knows no synonyms.
_LIKELY_SHARE = 0.4
_MOST_POSITIONS = 5
_LONGEST_CACHED = 2000


class _Said(NamedTuple):
    """A sentence with a figure. Its terms spare most sentences the cost of a full reading."""

    sentence: str
    terms: frozenset[str]


def find_disagreements(claims: Iterable[Piece], shown: Mapping[str, Passage]) -> list[Disagreement]:
    """Citations in the result are fact ids."""
    with_figures = [claim for claim in claims if not claim.failed and _said_in(claim.text)]
    if not with_figures:
        return []
    said = {fact_id: _said_in(passage.quote) for fact_id, passage in shown.items()}
    found: dict[frozenset[str], Disagreement] = {}
    for claim in with_figures:
        for fact_id in claim.fact_ids:
            for positions in _disputes(claim, fact_id, said, shown):
                sources = frozenset(position.citation for position in positions)
                found.setdefault(sources, Disagreement(sentence=claim.text, positions=positions))
    return list(found.values())


def _disputes(
    claim: Piece, cited: str, said: Mapping[str, Sequence[_Said]], shown: Mapping[str, Passage]
) -> Iterator[list[Position]]:
    for mine in said[cited]:
        by_value: dict[str, list[Position]] = {}
        for fact_id, sentence in _similar(mine, shown[cited], said, shown):
            statements = (
                Statement(mine.sentence, shown[cited].title),
                Statement(sentence, shown[fact_id].title),
            )
            for figure, other in differences(*statements):
                if any(agrees(token, figure) for token in read(claim.text).tokens):
                    first = Position(value=figure.text, citation=cited)
                    positions = by_value.setdefault(figure.text, [first])
                    positions.append(Position(value=other.text, citation=fact_id))
        yield from (positions[:_MOST_POSITIONS] for positions in by_value.values())


def _similar(
    mine: _Said, source: Passage, said: Mapping[str, Sequence[_Said]], shown: Mapping[str, Passage]
) -> Iterator[tuple[str, str]]:
    for fact_id, sentences in said.items():
        for theirs in sentences:
            shared = len(mine.terms & theirs.terms)
            if (
                shared >= LEAST_SHARED
                and shared >= _LIKELY_SHARE * min(len(mine.terms), len(theirs.terms))
                and shown[fact_id].document_id != source.document_id
            ):
                yield fact_id, theirs.sentence


def _said_in(text: str) -> tuple[_Said, ...]:
    return (
        _cached_figure_sentences(text) if len(text) <= _LONGEST_CACHED else _figure_sentences(text)
    )


def _figure_sentences(text: str) -> tuple[_Said, ...]:
    said = []
    for start, end in split_sentences(text):
        terms = frozenset(search_terms(sentence := text[start:end]))
        if _DIGIT.search(sentence) or not terms.isdisjoint(_FIGURE_WORDS):
            said.append(_Said(sentence, frozenset(t for t in terms if not t[0].isdigit())))
    return tuple(said)


_cached_figure_sentences = lru_cache(maxsize=2048)(_figure_sentences)
