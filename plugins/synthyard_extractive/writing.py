"""Arranging chosen sentences as a document: the answer, then a section for each source."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from synthyard_agents import Passage, escape_markdown, quoted_paragraphs, terms_in
from synthyard_extractive.answering import Answer
from synthyard_extractive.candidates import Candidate, candidates_of
from synthyard_extractive.finds import coverage, section_of
from synthyard_extractive.forms import asks_for_fact, has_hops, is_survey
from synthyard_extractive.opening import opening
from synthyard_extractive.prose import count_words, first_words, is_vague, shortened
from synthyard_extractive.question import Question
from synthyard_extractive.selection import select

_OTHER_SOURCES = "Further findings"
_SHORT_HEADING_WORDS = 6
_LONGEST_HEADING_WORDS = 12
_LONGEST_TITLE_WORDS = 50
# A passage's first sentence with this share of the question's words says itself what it is about.
_SELF_EVIDENT_SHARE = 0.75
_SUBTITLE = re.compile(r": | [-–—‒|] ")


def write(
    question: Question,
    answer: Answer,
    shown: Mapping[str, Passage],
    max_words: int,
    *,
    title: str | None = None,
    scopes: Sequence[str] = (),
) -> dict[str, Any]:
    """The agent's raw output. With `scopes`, each find stands under its own, in that order."""
    candidates = candidates_of(question, answer.finds, shown)
    by_id = {each.fact_id: each for each in candidates}
    openers = [by_id[each] for each in (*answer.openers, *answer.runners_up) if each in by_id]
    notes = {each: quoted_paragraphs([note], shown)[0] for each, note in answer.notes.items()}

    def arranged(chosen: Sequence[Candidate]) -> str:
        first = [] if question.asks_for_overview else opening(question, chosen, openers)
        blocks = (
            _by_scope(first, chosen, scopes)
            if scopes
            else _by_source(question, first, chosen, notes)
        )
        return "\n\n".join(blocks)

    def fits(trial: Sequence[Candidate]) -> bool:
        return count_words(arranged(trial)) <= max_words

    # What a scope's own job cited has been judged already.
    chosen = select(
        candidates,
        openers,
        fits,
        keep_weak=bool(scopes),
        for_breadth=not asks_for_fact(question.text) and not has_hops(question.text),
    )
    reasons = list(answer.partial_reasons)
    if not chosen:
        reasons.append("No whole sentence fits within max_words.")
    elif any(each.fact_id in answer.openers and each not in chosen for each in openers):
        reasons.append("A sentence that answers the question does not fit within max_words.")
    return {
        "title": shortened(title or question.text, _LONGEST_TITLE_WORDS),
        "markdown": arranged(chosen)
        if chosen
        else _cut_short(openers[:1] or candidates, max_words),
        "gaps": list(dict.fromkeys(answer.gaps)),
        "partial_reasons": list(dict.fromkeys(reasons)),
    }


def _cut_short(candidates: Sequence[Candidate], max_words: int) -> str:
    best = max(candidates, key=lambda candidate: candidate.worth)
    cut = first_words(best.passage.quote, max_words)
    return f"{escape_markdown(cut)}{'…' * (cut != best.passage.quote)} [{best.fact_id}]"


def _by_source(
    question: Question,
    first: Sequence[Candidate],
    chosen: Sequence[Candidate],
    notes: Mapping[str, str],
) -> Iterator[str]:
    """Unless the answer says what it is about, it stands under its source's title like the rest."""
    rest = sorted((each for each in chosen if each not in first), key=lambda each: each.place)
    due = dict(notes)
    if _is_self_evident(question, first) and not any(e.passage.document_id in due for e in first):
        yield from _run_together(first)
        first = []
    sections: dict[str, list[Candidate]] = {}
    for each in [*first, *rest]:
        sections.setdefault(_source(each.passage), []).append(each)
    strays = []
    for heading, members in sections.items():
        # A long title over one sentence would take more words than it gives.
        is_long = len(members) == 1 and count_words(heading) > _SHORT_HEADING_WORDS
        is_stray = is_long and is_survey(question.text) and members[0] not in first
        noted = [due.pop(each.passage.document_id, "") for each in members]
        if is_stray and not any(noted) and not is_vague(members[0].passage.quote):
            strays += [p if "\n" in p else f"- {p}" for p in _run_together(members)]
            continue
        yield f"## {escape_markdown(heading)}"
        yield from _run_together(each for each in members if each in first)
        yield from _paragraphs([each for each in members if each not in first])
        yield from filter(None, noted)
    if strays:
        yield from (f"## {_OTHER_SOURCES}", "\n".join(strays))


def _by_scope(
    first: Sequence[Candidate], chosen: Sequence[Candidate], scopes: Sequence[str]
) -> Iterator[str]:
    rest = [each for each in chosen if each not in first]
    # The opening must not leave a scope without a section.
    takes_a_scope = {e.find["section"] for e in rest} != {e.find["section"] for e in chosen}
    if takes_a_scope or _has_vague(first):
        first, rest = [], list(chosen)
    yield from _run_together(first)
    for scope in dict.fromkeys(scopes):
        members = sorted((e for e in rest if e.find["section"] == scope), key=lambda e: e.place)
        if members:
            yield f"## {escape_markdown(shortened(scope, _LONGEST_TITLE_WORDS))}"
        groups = _by_document(members)
        named = [g for g in groups if _has_vague(g) and g[0].passage.title != scope]
        for group in [*(each for each in groups if each not in named), *named]:
            if group in named:
                yield f"### {escape_markdown(_title(group[0].passage))}"
            yield from _run_together(group)


def _has_vague(sentences: Sequence[Candidate]) -> bool:
    return any(is_vague(each.passage.quote) and not each.needs for each in sentences)


def _is_self_evident(question: Question, sentences: Sequence[Candidate]) -> bool:
    """Whether those of each document name its subject, or the question's."""
    for group in _by_document(sentences):
        terms = frozenset[str]().union(*(each.terms for each in group))
        subject = terms_in(group[0].passage.title.partition(" (")[0])
        opens = group[0].place[1] == 0 and coverage(question.weights, terms) >= _SELF_EVIDENT_SHARE
        text = " ".join(each.passage.quote for each in group).casefold()
        is_named = (subject <= terms and _has_words_of(group[0].passage.title, text)) or (
            opens and not asks_for_fact(question.text)
        )
        if _has_vague(group) or not is_named:
            return False
    return True


def _has_words_of(title: str, text: str) -> bool:
    """Scattered over a text, a title's words don't name it."""
    words = title.partition(" (")[0].casefold().split()
    return len(words) < 3 or " ".join(words[-2:]) in " ".join(text.split())


def _paragraphs(sentences: Sequence[Candidate]) -> Iterator[str]:
    for group in _by_document(sentences):
        yield from _run_together(group)


def _by_document(sentences: Sequence[Candidate]) -> list[list[Candidate]]:
    """Those of each document, in its own order."""
    groups: dict[str, list[Candidate]] = {}
    for each in sentences:
        groups.setdefault(each.passage.document_id, []).append(each)
    return [sorted(group, key=lambda each: each.passage.start or 0) for group in groups.values()]


def _run_together(sentences: Iterable[Candidate]) -> Iterator[str]:
    """A paragraph for the sentences of each find, and a list for what a sentence announces."""
    for (_, is_list), run in groupby(sentences, key=lambda e: (e.place[0], e.is_announced)):
        shown = {each.fact_id: each.passage for each in run}
        if is_list and len(shown) > 1:
            items = (quoted_paragraphs([fact_id], shown)[0] for fact_id in shown)
            yield "\n".join(item if "\n" in item else f"- {item}" for item in items)
        else:
            yield from quoted_paragraphs(shown, shown)


def _source(passage: Passage) -> str:
    """Its document's title and its section."""
    title, section = _title(passage), section_of(passage)
    if not section or terms_in(section) <= terms_in(title):
        return title
    if terms_in(title) <= terms_in(section):
        return shortened(section, _LONGEST_HEADING_WORDS)
    return f"{title}: {shortened(section, _LONGEST_HEADING_WORDS)}"


def _title(passage: Passage) -> str:
    title = passage.title
    if count_words(title) > _LONGEST_HEADING_WORDS:
        title = _SUBTITLE.split(title)[0] or title
    return shortened(title, _LONGEST_HEADING_WORDS)
