"""Dividing what a survey found into subjects that overlap little."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from synthyard_agents import FEWEST_SCOPES, MOST_SCOPES, CorpusView, Passage, overview_of, terms_in
from synthyard_extractive.finds import Find, headings_of, terms_of
from synthyard_extractive.prose import count_words
from synthyard_extractive.sections import heading_for, nearness

_SHORT = 6
# Authors' own headings name a subject better than a phrase from the text, or a single word, does.
_HEADING_WORTH, _PHRASE_WORTH, _WORD_WORTH = 1.0, 0.7, 0.25
# A subject that most finds share divides nothing.
_BROADEST_SHARE = 0.5
# Beyond the fewest, a scope must add this share of what the first one did.
_WORTHWHILE_SHARE = 0.2
# A document that is this long can fill a section of a report.
_LONG_DOCUMENT_WORDS = 600
_CANDIDATES_A_SECTION = 3
# With less than this share of the best one's nearness, a text is on another subject.
_NEAR_DOCUMENT, _NEAR_PASSAGE = 0.5, 0.55
_DOCUMENTS_A_GROUP = 3
# Many finds count a little, or a long document would win by its size alone.
_FINDS_EXPONENT = 0.1


class _Subject(NamedTuple):
    label: str
    worth: float
    # The places of the finds that it takes in.
    finds: list[int]


def themes(corpus: CorpusView, count: int) -> list[str]:
    """For an overview: the titles of the documents if they are few, or else their groups."""
    if corpus.document_count > count:
        return [group.label for group in overview_of(corpus, count)]
    return [heading_for(each.title) for each in corpus.list_documents(limit=count).items]


def outline(
    corpus: CorpusView,
    question: str,
    finds: Sequence[Find],
    shown: Mapping[str, Passage],
    count: int,
) -> list[str]:
    """A report's sections: long documents, or groups of short ones. Empty if those are too few."""
    found = [shown[find["fact_ids"][0]] for find in finds]
    if titles := _long_documents(corpus, question, found, count):
        return titles
    # A deep survey ends in passages on any subject, which would make groups of their own.
    has_meaning = any(find.get("similarity") for find in finds)
    near = [(f.get("similarity") or 0) if has_meaning else f["strength"] for f in finds]
    least = _NEAR_PASSAGE * max(near)
    documents = {f.document_id for f, n in zip(found, near, strict=True) if f.corpus and n >= least}
    count = min(count, len(documents) // _DOCUMENTS_A_GROUP)
    return themes(corpus.narrowed(documents=documents), count) if count >= FEWEST_SCOPES else []


def _long_documents(
    corpus: CorpusView, question: str, found: Sequence[Passage], count: int
) -> list[str]:
    """The titles of those nearest to the question, if they hold most of the finds."""
    held = Counter((fact.document_id, heading_for(fact.title)) for fact in found if fact.corpus)
    long = {
        document: finds
        for document, finds in held.most_common(_CANDIDATES_A_SECTION * count)
        if sum(section.words for section in corpus.get_outline(document[0])) >= _LONG_DOCUMENT_WORDS
    }
    if 2 * sum(long.values()) < len(found):
        return []
    near = {}
    for document_id, title in long:
        best = corpus.narrowed(documents=[document_id]).search_excerpts(question)
        near[title] = sum(map(nearness, best)) * long[document_id, title] ** _FINDS_EXPONENT
    least = _NEAR_DOCUMENT * max(near.values(), default=0)
    titles = sorted((title for title in near if near[title] >= least), key=lambda t: -near[t])
    return titles[:count] if len(near) == len(long) and len(titles) >= FEWEST_SCOPES else []


def choose_scopes(
    question: str,
    finds: Sequence[Find],
    node_names: Sequence[str],
    shown: Mapping[str, Passage],
    count: int | None,
) -> list[str]:
    """Greedy cover: each scope takes in the most of the evidence that is still left out."""
    uncovered = [find["strength"] for find in finds]
    subjects = _subjects(question, finds, node_names, shown)

    def gain(subject: _Subject) -> float:
        is_broad = len(subject.finds) > max(_BROADEST_SHARE * len(finds), 1)
        return subject.worth * sum(uncovered[i] for i in subject.finds) / (10 if is_broad else 1)

    scopes: list[str] = []
    least = _WORTHWHILE_SHARE * max(map(gain, subjects), default=0)
    while subjects and len(scopes) < (count or MOST_SCOPES):
        best = max(subjects, key=gain)
        if not count and len(scopes) >= FEWEST_SCOPES and gain(best) < least:
            break
        scopes.append(best.label)
        for index in best.finds:
            uncovered[index] /= 10
        subjects = [subject for subject in subjects if not _is_same(subject.label, best.label)]
    return scopes


def _subjects(
    question: str, finds: Sequence[Find], node_names: Sequence[str], shown: Mapping[str, Passage]
) -> list[_Subject]:
    headed: dict[str, list[int]] = {}
    for index, find in enumerate(finds):
        for heading in dict.fromkeys(headings_of(find, shown)):
            headed.setdefault(heading, []).append(index)
    subjects = [
        _Subject(heading, _HEADING_WORTH if count_words(heading) <= _SHORT else _WORD_WORTH, under)
        for heading, under in headed.items()
        if terms_in(heading)
    ]
    held = [terms_of(find, shown) for find in finds]
    for name in node_names:
        mentioning = [index for index, terms in enumerate(held) if terms_in(name) <= terms]
        # The question's own words would only ask it again.
        if mentioning and (new := terms_in(name) - terms_in(question)):
            worth = _PHRASE_WORTH if len(new) > 1 else _WORD_WORTH
            worth *= len(new) / len(terms_in(name))
            subjects.append(
                _Subject(name.capitalize() if name.islower() else name, worth, mentioning)
            )
    return subjects


def _is_same(label: str, other: str) -> bool:
    return terms_in(label) <= terms_in(other) or terms_in(other) <= terms_in(label)
