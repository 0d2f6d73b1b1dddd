"""The sentences that could be quoted, each with its worth and the context that it needs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from synthyard.jobs.evidence import Passage
from synthyard_extractive.finds import Find, Weights, coverage, terms_in
from synthyard_extractive.prose import count_words, leaning, readability

# A sentence of a relevant passage is worth this much even with no word of the question.
_UNMATCHED_WORTH = 0.25
_OPENING_WORTH = 0.2
_BRIDGE_WORTH = 0.5
_DANGLING_FACTOR = 0.4


@dataclass(frozen=True, eq=False)
class Candidate:
    fact_id: str
    passage: Passage
    # The rank of its find, and its place there.
    place: tuple[int, int]
    section: str | None
    strength: float
    # What it is worth within its find.
    merit: float
    terms: frozenset[str]
    words: int
    # The sentences without which it can't be understood, in order.
    needs: tuple[Candidate, ...]

    @property
    def worth(self) -> float:
        return self.strength * self.merit


def candidates_of(
    finds: Sequence[Find], shown: Mapping[str, Passage], weights: Weights
) -> list[Candidate]:
    bridges = {find.get("via"): find["strength"] for find in reversed(finds)}
    return [
        candidate
        for rank, find in enumerate(finds)
        for candidate in _of_find(rank, find, shown, weights, bridges)
    ]


def _of_find(
    rank: int,
    find: Find,
    shown: Mapping[str, Passage],
    weights: Weights,
    bridges: Mapping[str | None, float],
) -> Iterator[Candidate]:
    passages = [shown[fact_id] for fact_id in find["fact_ids"]]
    term_sets = [terms_in(passage.quote) for passage in passages]
    matches = [coverage(weights, terms) for terms in term_sets]
    best_match = max(matches) or 1.0
    earlier: list[Candidate] = []
    for index, (fact_id, passage) in enumerate(zip(find["fact_ids"], passages, strict=True)):
        needs = _context(passage.quote, earlier)
        merit = (
            _UNMATCHED_WORTH
            + (1 - _UNMATCHED_WORTH) * matches[index] / best_match
            + _OPENING_WORTH * (index == 0)
            + _BRIDGE_WORTH * bridges.get(fact_id, 0.0)
        )
        merit *= readability(passage.quote) * (_DANGLING_FACTOR if needs is None else 1)
        candidate = Candidate(
            fact_id=fact_id,
            passage=passage,
            place=(rank, index),
            section=find.get("section"),
            strength=find["strength"],
            merit=merit,
            terms=term_sets[index],
            words=count_words(passage.quote),
            needs=needs or (),
        )
        earlier.append(candidate)
        yield candidate


def _context(sentence: str, earlier: Sequence[Candidate]) -> tuple[Candidate, ...] | None:
    """None when the sentence leans on something that was not found."""
    kind = leaning(sentence)
    if kind is None:
        return ()
    if kind == "subject":
        earlier = [each for each in earlier if leaning(each.passage.quote) != "subject"]
    return (*earlier[-1].needs, earlier[-1]) if earlier else None
