"""A question, measured against what can be searched."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import regex

from synthyard_extractive.finds import Weights, coverage, terms_in, weigh_terms

# They say what to do, and not what about.
_REQUEST_WORDS = """please summarise summarize summary overview explain describe compare tell write
    say document documents report detailed briefly"""
_NAME = regex.compile(r"(?<=[^.?!:\s] +[\"“(]?)\p{Lu}[\w-]+(?: \p{Lu}[\w-]+)*")
_MOST_NAMES = 5
_ASKS_FOR_FIGURE = regex.compile(
    r"\b(?:when|(?:what|which) (?:year|date|percentage)|how (?:many|much|long|old|far|high|large)"
    r"|wann|wie (?:viel|lang|alt|hoch)\w*|cuándo|cuánt\w+|quand|combien|когда|сколько)\b"
    r"|多少|哪一?年|何时|什么时候",
    regex.IGNORECASE,
)


@dataclass(frozen=True)
class Question:
    text: str
    # In how many of the `passages` each of its terms stands.
    frequencies: Mapping[str, int]
    passages: int

    @cached_property
    def weights(self) -> Weights:
        subject = terms_in(self.text) - terms_in(_REQUEST_WORDS)
        return weigh_terms(subject, self.frequencies, self.passages)

    @property
    def asks_for_overview(self) -> bool:
        """Such as "Summarise these documents", which any passage bears on."""
        return bool(terms_in(self.text)) and not self.weights

    @cached_property
    def asks_for_figure(self) -> bool:
        return bool(_ASKS_FOR_FIGURE.search(self.text))

    def unknown_names(self) -> list[str]:
        """The names in it of which no word stands anywhere."""
        known = {term for term, count in self.frequencies.items() if count}
        names = [
            name
            for name in dict.fromkeys(_NAME.findall(self.text))
            if coverage(self.weights, terms_in(name)) and not terms_in(name) & known
        ]
        return names[:_MOST_NAMES]
