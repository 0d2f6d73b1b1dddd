"""Whether what was found bears on the question at all."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from synthyard.jobs.evidence import Passage
from synthyard_extractive.finds import Find, coverage, terms_of
from synthyard_extractive.question import Question

_ENOUGH_COVERAGE = 0.3
_ENOUGH_SIMILARITY = 0.45


def bears_on_question(
    question: Question, finds: Sequence[Find], shown: Mapping[str, Passage]
) -> bool:
    return any(
        coverage(question.weights, terms_of(find, shown)) >= _ENOUGH_COVERAGE
        or (find.get("similarity") or 0) >= _ENOUGH_SIMILARITY
        for find in finds
    )
