"""What to search for next, when the first search leaves part of the question open."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypedDict

import regex

from synthyard_agents import Passage, terms_in
from synthyard_extractive.extremes import price_query
from synthyard_extractive.finds import Find, coverage, terms_of
from synthyard_extractive.parts import parts_of
from synthyard_extractive.question import Question

_LEADING_FINDS = 3
_ANCHORS = 2
# Less of the question than this is taken for mere wording.
_OPEN_SHARE = 0.25
_WORD = regex.compile(r"[\w'’-]+")


class Lead(TypedDict):
    query: str
    # The strength of the best that it can find.
    strength: float
    # A find must hold one of these terms, if there are any.
    anchors: list[str]


def leads_of(question: Question, finds: Sequence[Find], shown: Mapping[str, Passage]) -> list[Lead]:
    """The parts of a question are searched one by one, so that none drowns the others."""
    if len(parts := parts_of(question.text)) > 1:
        return [Lead(query=part.query, strength=1.0, anchors=[]) for part in parts]
    if query := price_query(question.text):
        return [Lead(query=query, strength=1.0, anchors=[])]
    return _open_part(question, finds[:_LEADING_FINDS], shown)


def stays_on_subject(lead: Lead, find: Find, shown: Mapping[str, Passage]) -> bool:
    return not lead["anchors"] or not terms_of(find, shown).isdisjoint(lead["anchors"])


def _open_part(
    question: Question, leading: Sequence[Find], shown: Mapping[str, Passage]
) -> list[Lead]:
    """The words that the corpus has, but that the best finds lack."""
    held = frozenset[str]().union(*(terms_of(find, shown) for find in leading))
    missing = {term for term, count in question.frequencies.items() if count and term not in held}
    share = coverage(question.weights, missing)
    words = [word for word in _WORD.findall(question.text) if terms_in(word) & missing]
    if share < _OPEN_SHARE or not words:
        return []
    met = sorted(held & question.weights.keys(), key=lambda term: (-question.weights[term], term))
    return [Lead(query=" ".join(words), strength=min(2 * share, 0.8), anchors=met[:_ANCHORS])]
