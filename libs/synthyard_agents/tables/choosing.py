"""Weighing the candidates of a row's cells, and choosing one or none for each."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from synthyard_agents.tables.candidates import Candidate, Search
from synthyard_agents.tables.spans import cut
from synthyard_agents.tables.verifier import Verifier
from synthyard_agents.tables.weights import WITH_VERIFIER

# A blank is wrong too where there is an answer, so a value needs less than an even chance.
LIKELY, SURELY = 0.35, 0.8
_CLEAR_LEAD = 1.0
# In logits.
_HOPELESS, _CERTAIN, _FAR_BEHIND, _SETTLED = -4.5, 4.0, 4.0, 2.5
_MOST_IN_DOUBT = 3
# Set on real documents, since the generated ones have too few look-alikes to fit these on.
_FOR_YES_OR_NO = {"bias": -3.5, "earlier": 0.4, "verified": 1.5}
# The statements of a document that the weights were fitted on, and the most times that many.
_FITTED_LENGTH, _MOST_HANDICAP = 35, 8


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


def in_doubt(weighed: Sequence[Weighed], search: Search) -> list[Weighed]:
    """Those of the best whose fate the verifier may change. It is slow, so it reads no others."""
    if not (weighed and search.finds_spans):
        return []
    logit, best = weighed[0]
    # A heading that repeats a question of yes or no makes any sentence under it look certain.
    if logit >= _CERTAIN and (best.statement.is_entry or not search.asks_yes_or_no):
        return []
    least = max(_HOPELESS, logit - _FAR_BEHIND)
    return [each for each in weighed[:_MOST_IN_DOUBT] if each.logit > least]


def reweigh(doubtful: Sequence[Weighed], search: Search, verifier: Verifier) -> list[Weighed]:
    """Also by whether the verifier takes each for the answer, as it seldom does a look-alike."""
    again: list[Weighed] = []
    weights = _FOR_YES_OR_NO if search.asks_yes_or_no else WITH_VERIFIER[search.style]
    for each in doubtful:
        logit = logit_of(verifier_signals(each, search, verifier), weights)
        again.append(each._replace(logit=logit))
        if logit >= _SETTLED:
            break
    return again


def verifier_signals(weighed: Weighed, search: Search, verifier: Verifier) -> dict[str, float]:
    logit, candidate = weighed
    statement, signals = candidate.statement, {"bias": 1.0, "earlier": logit}
    if search.asks_yes_or_no:
        # It must settle the question, and also be a fitting reply to it.
        decides = verifier.decides(statement.as_premise, search.question)
        fits = verifier.score(statement.as_premise, search.question, candidate.text)
        return signals | {"verified": (decides + fits) / 2}
    # The verifier tends to confirm any sentence that is true.
    is_whole = not statement.is_entry and candidate.text == cut(statement.text, None)
    shape = "sentence" if candidate.signals.get("sentence") else "uncut"
    score = verifier.score(statement.in_full, search.question, candidate.text)
    return signals | {"verified": score, shape: float(is_whole)}


def allowing_for_length(weighed: Sequence[Weighed], statements: int) -> list[Weighed]:
    """The more statements are searched, the better the best look-alike among them looks."""
    handicap = math.log(min(max(statements / _FITTED_LENGTH, 1), _MOST_HANDICAP))
    return [each._replace(logit=each.logit - handicap) for each in weighed]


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
