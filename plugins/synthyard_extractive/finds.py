"""What the agent has found, in the plain form that a checkpoint can hold."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeAlias, TypedDict

from synthyard.text.tokens import search_terms

# Each term of a question, with its share of the question. Rarer terms have more.
Weights: TypeAlias = Mapping[str, float]


class Find(TypedDict):
    """Consecutive facts of one document."""

    fact_ids: list[str]
    # How likely it is to matter, where the best find has 1.
    strength: float
    # Its cosine with the question, or None without embeddings.
    similarity: float | None
    # The fact of another find that led here.
    via: str | None


def weigh_terms(frequencies: Mapping[str, int], total: int) -> dict[str, float]:
    """`frequencies` says in how many of `total` passages each term stands."""
    # The added passages keep a small corpus's own subject from counting for nothing.
    rarity = {term: math.log((total + 10) / (count + 1)) for term, count in frequencies.items()}
    whole = sum(rarity.values())
    return {term: value / whole for term, value in rarity.items()}


def weigh_within(question: str, texts: Sequence[str]) -> dict[str, float]:
    """Weights for where there is no corpus to count in."""
    counts = Counter(term for text in texts for term in set(search_terms(text)))
    return weigh_terms({term: counts[term] for term in search_terms(question)}, len(texts))


def coverage(weights: Weights, terms: Collection[str]) -> float:
    return sum(weight for term, weight in weights.items() if term in terms)


def merged(finds: Iterable[Find]) -> list[Find]:
    """Strongest first. A fact that was found twice stays with the stronger find."""
    kept: list[Find] = []
    seen: set[str] = set()
    for find in sorted(finds, key=lambda find: -find["strength"]):
        if fresh := [fact_id for fact_id in find["fact_ids"] if fact_id not in seen]:
            kept.append({**find, "fact_ids": fresh})
            seen.update(fresh)
    return kept
