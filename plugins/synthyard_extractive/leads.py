"""What to search for next, when the first search leaves part of the question open."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypedDict

import regex

from synthyard.jobs.evidence import Passage
from synthyard.text.sentences import split_sentences
from synthyard_extractive.finds import Find, coverage, terms_in, terms_of
from synthyard_extractive.question import Question

_MOST_PARTS = 6
_LEADING_FINDS = 3
# Less of the question than this is taken for mere wording.
_OPEN_SHARE = 0.25
_WORD = regex.compile(r"[\w'’-]+")


class Lead(TypedDict):
    query: str
    # The strength of the best that it can find.
    strength: float


def leads_of(question: Question, finds: Sequence[Find], shown: Mapping[str, Passage]) -> list[Lead]:
    return _parts(question.text) or _open_part(question, finds[:_LEADING_FINDS], shown)


def _parts(text: str) -> list[Lead]:
    """Several questions in one are searched one by one, so that none drowns the others."""
    sentences = [text[start:end] for start, end in split_sentences(text)]
    asked = [each for each in sentences if each.endswith(("?", "？", "؟")) and terms_in(each)]
    parts = list(dict.fromkeys(asked))[:_MOST_PARTS]
    return [Lead(query=part, strength=0.8) for part in parts] if len(parts) > 1 else []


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
    return [Lead(query=" ".join(words), strength=min(2 * share, 0.8))]
