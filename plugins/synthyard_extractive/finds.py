"""What the agent has found, in the plain form that a checkpoint can hold."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal, NotRequired, TypeAlias, TypedDict

from synthyard_agents import Passage, terms_in
from synthyard_extractive.prose import shortened

# Each term of a question, with its share of the question.
Weights: TypeAlias = Mapping[str, float]

# As if the corpus had this many more passages: in a small one, a common word is its subject.
_UNSEEN_PASSAGES = 1000
_BLANK_LINE = 2
_LONGEST_SCOPE_WORDS = 15
_NUMBERED_FILE = re.compile(r"([^\W\d_]{2,})[-_ ]?0*(\d+)[^/]*\.\w+$")
_SECTION = re.compile(r'section "(.+)"')


class Find(TypedDict):
    """Facts of one document, in its order."""

    fact_ids: list[str]
    # How likely it is to matter, where the best find has 1.
    strength: float
    # Its cosine with the query, where there are embeddings.
    similarity: NotRequired[float | None]
    # The fact of another find that led here.
    via: NotRequired[str | None]
    # For a link of a chain: the fact that is likeliest to hold the answer.
    likeliest: NotRequired[str]
    # The term that it says the meaning of, as the opening of the document of that name.
    defines: NotRequired[str]
    # The heading that it must stand under.
    section: NotRequired[str]
    # How much of it is wanted: the best one or few sentences, their paragraphs, or by default all.
    focus: NotRequired[Literal["one sentence", "sentence", "paragraph"]]


def weigh_terms(
    terms: Iterable[str], frequencies: Mapping[str, int] | None = None, passages: int = 0
) -> dict[str, float]:
    """Rarer terms weigh more. `frequencies` says in how many of the `passages` each stands."""
    rarity = {
        term: math.log((passages + _UNSEEN_PASSAGES) / ((frequencies or {}).get(term, 0) + 1))
        for term in sorted(terms)
    }
    whole = sum(rarity.values())
    return {term: value / whole for term, value in rarity.items()}


def coverage(weights: Weights, terms: Collection[str]) -> float:
    return sum(weight for term, weight in weights.items() if term in terms)


def section_of(passage: Passage) -> str:
    """The heading that it stands under. A passage that was stored long ago has only a locator."""
    found = _SECTION.search(passage.locator)
    return found[1] if found else (passage.heading or "").rpartition(" / ")[2]


def headings_of(find: Find, shown: Mapping[str, Passage]) -> list[str]:
    """Its title and its section, as a scope would name them."""
    passage = shown[find["fact_ids"][0]]
    headings = (passage.title, section_of(passage))
    return [shortened(heading, _LONGEST_SCOPE_WORDS) for heading in headings if heading]


def file_label(passage: Passage) -> str:
    return label_of(passage.document_id)


def label_of(document_id: str) -> str:
    """Its file's name as words, since people ask for "RFC 822" and the title may not say it."""
    found = _NUMBERED_FILE.search(document_id)
    return f"{found[1]} {found[2]}" if found else ""


def terms_of(find: Find, shown: Mapping[str, Passage]) -> frozenset[str]:
    """With those of its title, its section's heading and its file's name."""
    facts = [shown[fact_id] for fact_id in find["fact_ids"]]
    labels = (facts[0].title, section_of(facts[0]), file_label(facts[0]))
    return frozenset[str]().union(*map(terms_in, (*labels, *(fact.quote for fact in facts))))


def text_of(find: Find, shown: Mapping[str, Passage]) -> str:
    """A line for its file, title and section, and a line for each fact."""
    facts = [shown[fact_id] for fact_id in find["fact_ids"]]
    labels = f"{facts[0].document_id}: {facts[0].title}: {section_of(facts[0])}"
    return "\n".join([labels, *(" ".join(fact.quote.split()) for fact in facts)])


def weakened(find: Find, factor: float) -> Find:
    return {**find, "strength": find["strength"] * factor}


def merged(finds: Iterable[Find]) -> list[Find]:
    """Strongest first. A fact that was found twice stays with the stronger find."""
    kept: list[Find] = []
    seen: set[str] = set()
    for find in sorted(finds, key=lambda find: -find["strength"]):
        if fresh := [fact_id for fact_id in find["fact_ids"] if fact_id not in seen]:
            kept.append({**find, "fact_ids": fresh})
            seen.update(fresh)
    return kept


def runs_of(
    fact_ids: Iterable[str], shown: Mapping[str, Passage], *, across_gaps: bool = False
) -> list[list[str]]:
    """Group facts that follow one another in their document."""
    runs: list[list[str]] = []
    for fact_id in dict.fromkeys(fact_ids):
        last, fact = shown[runs[-1][-1]] if runs else None, shown[fact_id]
        gap = (fact.start or 0) - (last.end or 0) if last else -1
        is_same_document = last is not None and last.document_id == fact.document_id
        if is_same_document and gap >= 0 and (across_gaps or gap <= _BLANK_LINE):
            runs[-1].append(fact_id)
        else:
            runs.append([fact_id])
    return runs


def on_the_subject(
    finds: Sequence[Find], subject: Sequence[str], document: str, shown: Mapping[str, Passage]
) -> list[Find]:
    """Another document must name the subject, and not only have the follow-up's own words."""
    return [
        find
        for find in finds
        if shown[find["fact_ids"][0]].document_id == document
        or 2 * len(terms_of(find, shown).intersection(subject)) > len(subject)
    ]
