"""Whether what was found bears on the question at all."""

from __future__ import annotations

_ENOUGH_COVERAGE = 0.3
_ENOUGH_SIMILARITY = 0.45


def bears_on_question(coverage: float, similarity: float | None) -> bool:
    return coverage >= _ENOUGH_COVERAGE or (similarity or 0) >= _ENOUGH_SIMILARITY
