"""Which of the chosen sentences open the document."""

from __future__ import annotations

from collections.abc import Sequence

from synthyard_agents import terms_in
from synthyard_extractive.candidates import Candidate
from synthyard_extractive.forms import has_hops
from synthyard_extractive.question import Question

_MOST_LINKS = 3
# Of the best sentence's find, the strength that a further link needs.
_LINK_STRENGTH = 0.6


def opening(
    question: Question, chosen: Sequence[Candidate], openers: Sequence[Candidate]
) -> list[Candidate]:
    """The sentences that were judged to answer, or else the best chain, with what they need."""
    keys = [each for each in openers if each in chosen]
    if not keys or (len(keys) == 1 and has_hops(question.text)):
        keys = _best_chain(question, chosen, keys)
    ranks = [key.place[0] for key in keys]
    # A sentence that leans on one of these could not be understood further down.
    roots = {_root(each) for each in keys}
    whole = (each for each in chosen if _root(each) in roots)
    return sorted(whole, key=lambda each: (ranks.index(each.place[0]), each.place))


def _best_chain(
    question: Question, chosen: Sequence[Candidate], start: Sequence[Candidate]
) -> list[Candidate]:
    """The best sentence, and the best of each passage that a chain or a comparison joins to it."""
    by_worth = sorted(chosen, key=lambda each: -each.worth)
    bests = {each.place[0]: each for each in reversed(by_worth)}
    chain = list(start or by_worth[:1])
    least = _LINK_STRENGTH * chain[0].find["strength"]
    for _, other in sorted(bests.items()):
        is_fit = len(chain) < _MOST_LINKS and other.find["strength"] >= least
        if (
            is_fit
            and all(other.find is not link.find for link in chain)
            and _joins(question, other, chain)
        ):
            chain.insert(0 if not start and _leads_to(other, chain[0]) else len(chain), other)
    bridges = {link.find.get("via") for link in chain}
    ranks = [link.place[0] for link in chain]
    return [*chain, *(c for c in chosen if c.fact_id in bridges and c.place[0] in ranks)]


def _joins(question: Question, other: Candidate, chain: Sequence[Candidate]) -> bool:
    if other.find.get("section"):
        return False
    if any(_leads_to(link, other) or _leads_to(other, link) for link in chain):
        return True
    subject = _subject(other)
    is_named = bool(subject) and subject <= question.weights.keys()
    return is_named and not any(subject <= _subject(link) for link in chain)


def _leads_to(source: Candidate, target: Candidate) -> bool:
    return target.find.get("via") in source.find["fact_ids"]


def _subject(candidate: Candidate) -> frozenset[str]:
    return terms_in(candidate.passage.title.partition(" (")[0])


def _root(candidate: Candidate) -> Candidate:
    return (*candidate.needs, candidate)[0]
