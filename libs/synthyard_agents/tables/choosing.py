"""Weighing the candidates of a row's cells, and choosing one or none for each."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from synthyard_agents.tables.candidates import Candidate, Search
from synthyard_agents.tables.verifier import Verifier
from synthyard_agents.tables.weights import WITH_VERIFIER

# A blank is wrong too where there is an answer, so a value needs less than an even chance.
LIKELY, SURELY = 0.35, 0.8
_CLEAR_LEAD = 1.0
# In logits.
_HOPELESS, _CERTAIN, _FAR_BEHIND, _SETTLED = -4.5, 4.0, 4.0, 2.5
_MOST_IN_DOUBT = 3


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


def in_doubt(weighed: Sequence[Weighed]) -> list[Weighed]:
    """Those of the best whose fate the verifier may change. It is slow, so it reads no others."""
    if not weighed or weighed[0].logit >= _CERTAIN:
        return []
    least = max(_HOPELESS, weighed[0].logit - _FAR_BEHIND)
    return [each for each in weighed[:_MOST_IN_DOUBT] if each.logit > least]


def reweigh(weighed: Sequence[Weighed], search: Search, verifier: Verifier) -> list[Weighed]:
    """Also by whether the verifier takes each for the answer, as it seldom does a look-alike."""
    again: list[Weighed] = []
    for each in in_doubt(weighed):
        logit = logit_of(verifier_signals(each, search, verifier), WITH_VERIFIER[search.style])
        again.append(each._replace(logit=logit))
        if logit >= _SETTLED:
            break
    return again or list(weighed)


def verifier_signals(weighed: Weighed, search: Search, verifier: Verifier) -> dict[str, float]:
    logit, candidate = weighed
    score = verifier.score(candidate.statement.in_full, search.question, candidate.text)
    is_sentence = candidate.signals.get("sentence", 0.0)
    return {"bias": 1.0, "earlier": logit, "verified": score, "sentence": is_sentence}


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
