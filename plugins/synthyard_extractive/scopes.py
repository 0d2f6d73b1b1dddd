"""Dividing what a survey found into subjects that overlap little."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from synthyard.jobs.evidence import Passage
from synthyard.text.tokens import search_terms
from synthyard_agents.states import FEWEST_SCOPES, MOST_SCOPES
from synthyard_extractive.finds import Find, section_of, terms_of
from synthyard_extractive.prose import count_words, shortened

_SHORT_LABEL_WORDS = 6
_LONGEST_LABEL_WORDS = 15
# Authors' own headings name a subject better than a phrase from the text, or a single word, does.
_HEADING_WORTH, _PHRASE_WORTH, _WORD_WORTH = 1.0, 0.7, 0.25
# A subject that most finds share divides nothing.
_BROADEST_SHARE = 0.5
# Beyond the fewest, a scope must add this share of what the first one did.
_WORTHWHILE_SHARE = 0.25


def choose_scopes(
    question: str,
    finds: Sequence[Find],
    node_names: Sequence[str],
    shown: Mapping[str, Passage],
    count: int | None,
) -> list[str]:
    """Greedy cover: each scope takes in the most of the evidence that is still left out."""
    held = [terms_of(find, shown) for find in finds]
    uncovered = [find["strength"] for find in finds]
    labels = dict(_labels(question, finds, node_names, shown))
    wordings = {label: frozenset(search_terms(label)) for label in labels}
    members = {
        label: [index for index, terms in enumerate(held) if wording <= terms]
        for label, wording in wordings.items()
        if wording
    }

    def gain(label: str) -> float:
        is_broad = len(members[label]) > max(_BROADEST_SHARE * len(finds), 1)
        return labels[label] * sum(uncovered[i] for i in members[label]) / (10 if is_broad else 1)

    scopes: list[str] = []
    least = _WORTHWHILE_SHARE * max(map(gain, members), default=0)
    while members and len(scopes) < (count or MOST_SCOPES):
        best = max(members, key=gain)
        if not count and len(scopes) >= FEWEST_SCOPES and gain(best) < least:
            break
        scopes.append(best[0].upper() + best[1:] if best.islower() else best)
        for index in members[best]:
            uncovered[index] /= 10
        members = {
            label: indexes
            for label, indexes in members.items()
            if not (wordings[label] <= wordings[best] or wordings[best] <= wordings[label])
        }
    return scopes


def _labels(
    question: str, finds: Sequence[Find], node_names: Sequence[str], shown: Mapping[str, Passage]
) -> Iterator[tuple[str, float]]:
    asked = set(search_terms(question))
    for name in node_names:
        if not asked.issuperset(search_terms(name)):
            yield name, _PHRASE_WORTH if count_words(name) > 1 else _WORD_WORTH
    for find in finds:
        passage = shown[find["fact_ids"][0]]
        for heading in (passage.title, section_of(passage)):
            is_short = count_words(heading) <= _SHORT_LABEL_WORDS
            label = shortened(heading, _LONGEST_LABEL_WORDS)
            yield label, _HEADING_WORTH if is_short else _WORD_WORTH
