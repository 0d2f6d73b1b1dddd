"""A question, measured against what can be searched."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from synthyard_agents import asks_for_overview, terms_in
from synthyard_extractive.finds import Weights, weigh_terms

# They say what to do, and not what about.
_REQUEST_WORDS = """please summarise summarize summary overview explain describe compare tell write
    say document documents report detailed briefly"""
# A word that only shapes the question, as in "how many" or "list all".
_FORM_WORDS = "many much often list enumerate every mention"

_HOW_MUCH = re.compile(r"(?i)\bhow (?:long|far|large|big|soon)\b")


@dataclass(frozen=True)
class Question:
    text: str
    # In how many of the `passages` each of its terms stands.
    frequencies: Mapping[str, int]
    passages: int

    @cached_property
    def weights(self) -> Weights:
        subject = terms_in(_HOW_MUCH.sub("", self.text)) - terms_in(_REQUEST_WORDS)
        subject = subject - terms_in(_FORM_WORDS) or subject
        return weigh_terms(subject, self.frequencies, self.passages)

    @property
    def asks_for_overview(self) -> bool:
        return asks_for_overview(self.text)
