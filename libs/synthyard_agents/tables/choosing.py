"""Weighing the candidates of a row's cells, and choosing one or none for each."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from synthyard_agents.tables.candidates import Candidate
from synthyard_agents.tables.weights import WITH_ENTAILMENT
from synthyard_synthesis.documents.support.meaning import Meaning
from synthyard_synthesis.tables.columns import Column

# A blank is wrong too where there is an answer, so a value needs less than an even chance.
LIKELY, SURELY = 0.35, 0.8
_CLEAR_LEAD = 1.0
# In logits. The entailment model is slow, so it reads only candidates whose fate it may change.
_HOPELESS, _CERTAIN, _FAR_BEHIND = -3.0, 4.0, 2.5
_MOST_IN_DOUBT = 2
# Unlike "q1" or "Who pays?", such a name can be the subject of a sentence.
_NOUN_PHRASE = re.compile(r"[a-z]{3,}(?:[ _-][a-z]+){0,3}", re.IGNORECASE)
_LEAST_CHANCE = 1e-6


class Weighed(NamedTuple):
    logit: float
    candidate: Candidate

    @property
    def chance(self) -> float:
        return 1 / (1 + math.exp(-self.logit))


def logit_of(signals: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum(weights.get(name, 0) * value for name, value in signals.items())


def weigh(candidates: Sequence[Candidate], weights: Mapping[str, float]) -> list[Weighed]:
    """The best first."""
    weighed = (Weighed(logit_of(each.signals, weights), each) for each in candidates)
    return sorted(weighed, key=lambda each: -each.logit)


def reweigh(weighed: Sequence[Weighed], column: Column, meaning: Meaning) -> list[Weighed]:
    """Also by whether a statement bears out "The deposit is $900", which a look-alike doesn't."""
    again = list(weighed)
    for place, signals in entailment_signals(weighed, column, meaning):
        again[place] = again[place]._replace(logit=logit_of(signals, WITH_ENTAILMENT))
    return again


def entailment_signals(
    weighed: Sequence[Weighed], column: Column, meaning: Meaning
) -> Iterator[tuple[int, dict[str, float]]]:
    """For each candidate that is in doubt, its place and its signs."""
    if not _NOUN_PHRASE.fullmatch(column.name):
        return
    for place, (logit, candidate) in enumerate(weighed[:_MOST_IN_DOUBT]):
        is_in_doubt = max(_HOPELESS, weighed[0].logit - _FAR_BEHIND) < logit < _CERTAIN
        premise = candidate.statement.in_full
        claim = f"The {column.name.replace('_', ' ')} is {candidate.text}."
        is_sentence = candidate.signals.get("sentence")
        if is_in_doubt and not is_sentence and not meaning.obstacle(claim, premise):
            entailed = meaning.judge(premise, claim).entailed
            odds = max(entailed, _LEAST_CHANCE) / max(1 - entailed, _LEAST_CHANCE)
            yield place, {"bias": 1.0, "earlier": logit, "entailed": math.log(odds) / 5}


def choose(offers: Mapping[str, Sequence[Weighed]]) -> dict[str, Weighed]:
    """Each column's best candidate, if it is likely enough.

    Words that one column is sure of are not the answer to another that only suspects them.
    """
    offered = [(name, each) for name, own in offers.items() for each in own]
    chosen: dict[str, Weighed] = {}
    taken: dict[tuple[int, str], float] = {}
    for name, each in sorted(offered, key=lambda pair: -pair[1].logit):
        words = (each.candidate.statement.position, each.candidate.text)
        is_taken = each.chance < SURELY and taken.get(words, each.logit) > each.logit + _CLEAR_LEAD
        if name not in chosen and each.chance >= LIKELY and not is_taken:
            chosen[name] = each
            taken.setdefault(words, each.logit)
    return chosen
