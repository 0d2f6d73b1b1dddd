"""A question, measured against what can be searched."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from synthyard_extractive.finds import Weights, weigh_terms


@dataclass(frozen=True)
class Question:
    text: str
    # In how many of the `passages` each of its terms stands.
    frequencies: Mapping[str, int]
    passages: int

    @cached_property
    def weights(self) -> Weights:
        return weigh_terms(self.text, self.frequencies, self.passages)
