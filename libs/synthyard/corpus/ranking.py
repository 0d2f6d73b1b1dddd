"""Ranking excerpts: by how they match the query, and by the chains that lead to them."""

from __future__ import annotations

from dataclasses import dataclass

from synthyard.corpus.arrays import Floats
from synthyard.corpus.query import Query


@dataclass(frozen=True)
class Ranking:
    scores: Floats
    # For an excerpt that a hop lifted: the span that the hop left from.
    via: dict[int, int]


def rank_excerpts(query: Query) -> Ranking:
    return Ranking(query.scores, {})
