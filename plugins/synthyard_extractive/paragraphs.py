"""Runs of whole sentences that can be read away from their place."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import dropwhile, takewhile
from typing import NamedTuple

from synthyard_agents import CorpusView, Passage, leaning, states_aim
from synthyard_extractive.finds import Find, section_of
from synthyard_extractive.prose import announces, count_words, readability

_FEWEST_WORDS = 18
_LEAST_READABLE = 0.6
# It points to an example or a list that is not quoted with it, or is itself code.
_POINTS_AWAY = re.compile(
    r"\b(?:above|below|following|as follows|aforementioned|please)\b(?! \d)|\n {2}|>>>", re.I
)
_OPENS_IN_THE_MIDDLE = re.compile(
    r"\W|\d[\d.]*[.)] |(?:Second|Third|Next|Another|Here|So|All that|In addition)\b"
)
_APPARATUS = re.compile(
    r"acknowledg|copyright|(?:references|footnotes|funding|terminology|definitions|glossary)$", re.I
)
_SETS_ASIDE = re.compile(
    r"(?:^|/ )(?:(?:rejected|abandoned|discarded)\b|(?:\w+ )?alternatives\b"
    r"|(?:alternat\w+|other|deferred) (?:approach|proposal|idea|option|solution))",
    re.IGNORECASE,
)


class Paragraph(NamedTuple):
    fact_ids: list[str]
    first: Passage
    # The strength of its find.
    worth: float
    # With one for each citation.
    words: int


def paragraphs_of(finds: Sequence[Find], shown: Mapping[str, Passage]) -> Iterator[Paragraph]:
    """Each from its start, for as long as it is plain prose. No fact is in two of them."""
    seen: set[str] = set()
    for find in sorted(finds, key=lambda find: -find["strength"]):
        for whole in _split(find["fact_ids"], shown):
            if _APPARATUS.match(section_of(shown[whole[0]])):
                continue
            plain = list(takewhile(lambda each: _is_plain(shown[each].quote), whole))
            words = sum(count_words(shown[each].quote) + 1 for each in plain)
            if (
                words >= _FEWEST_WORDS
                and can_open(shown[plain[0]].quote)
                and seen.isdisjoint(plain)
            ):
                seen.update(plain)
                yield Paragraph(plain, shown[plain[0]], find["strength"], words)


def in_force(corpus: CorpusView | None, paragraphs: Iterable[Paragraph]) -> list[Paragraph]:
    """Without those that may be parts of "Rejected ideas", and would read as adopted. It blocks.

    An outline has no levels, so that is all that follows such a heading under another one.
    """

    @cache
    def doubtful_headings(document_id: str) -> set[str | None]:
        headings = [each.heading for each in corpus.get_outline(document_id)] if corpus else []
        later = dropwhile(lambda heading: not _SETS_ASIDE.search(heading or ""), headings)
        return {heading for heading in later if not _SETS_ASIDE.search(heading or "")}

    return [
        each
        for each in paragraphs
        if not (corpus and each.first.corpus == corpus.snapshot.corpus)
        or each.first.heading not in doubtful_headings(each.first.document_id)
    ]


def can_open(sentence: str) -> bool:
    is_whole = readability(sentence) == 1 and not _OPENS_IN_THE_MIDDLE.match(sentence)
    return is_whole and (states_aim(sentence) or not leaning(sentence))


def _is_plain(sentence: str) -> bool:
    is_readable = readability(sentence) >= _LEAST_READABLE and not sentence[0].islower()
    return is_readable and not announces(sentence) and not _POINTS_AWAY.search(sentence)


def _split(fact_ids: Sequence[str], shown: Mapping[str, Passage]) -> list[list[str]]:
    """More than one character between two sentences is a blank line."""
    paragraphs: list[list[str]] = []
    for fact_id in fact_ids:
        last = shown[paragraphs[-1][-1]] if paragraphs else None
        if not last or not 0 <= (shown[fact_id].start or 0) - (last.end or 0) <= 1:
            paragraphs.append([])
        paragraphs[-1].append(fact_id)
    return paragraphs
