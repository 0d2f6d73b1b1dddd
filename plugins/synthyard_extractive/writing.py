"""Arranging chosen sentences as a document: the answer, then a section for each subject."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

from synthyard.documents.exports.markdown import escape
from synthyard.jobs.evidence import Passage
from synthyard_extractive.candidates import Candidate, candidates_of
from synthyard_extractive.finds import Find
from synthyard_extractive.prose import count_words, first_words, shortened
from synthyard_extractive.question import Question
from synthyard_extractive.selection import select

_OTHER_SOURCES = "Further findings"
_SHORT_HEADING_WORDS = 6
_LONGEST_HEADING_WORDS = 12
_LONGEST_TITLE_WORDS = 50
_SUBTITLE = re.compile(r": | [-–—‒|] ")


def write(
    question: Question,
    finds: Sequence[Find],
    shown: Mapping[str, Passage],
    max_words: int,
    *,
    title: str | None = None,
) -> dict[str, Any]:
    """The agent's raw output."""
    candidates = candidates_of(finds, shown, question.weights)
    chosen = select(candidates, lambda trial: count_words(_arrange(trial)) <= max_words)
    return {
        "title": shortened(title or question.text, _LONGEST_TITLE_WORDS),
        "markdown": _arrange(chosen) if chosen else _opening_words(candidates, max_words),
        "gaps": [f"Nothing that was found mentions {name}." for name in question.unknown_names()],
        "partial_reasons": [] if chosen else ["No whole sentence fits within max_words."],
    }


def nothing_found(question: str) -> dict[str, Any]:
    return {"title": question, "markdown": "", "no_evidence": True}


def _opening_words(candidates: Sequence[Candidate], max_words: int) -> str:
    best = max(candidates, key=lambda candidate: candidate.worth)
    return f"{escape(first_words(best.passage.quote, max_words))} [{best.fact_id}]"


def _arrange(chosen: Sequence[Candidate]) -> str:
    answer = _answer(chosen)
    sections: dict[str, list[Candidate]] = {}
    for candidate in sorted(chosen, key=lambda each: each.place):
        if candidate not in answer:
            sections.setdefault(_heading(candidate), []).append(candidate)
    parts, strays = [_paragraph(answer)], []
    for heading, sentences in sections.items():
        is_worth_a_heading = len(sentences) > 1 or count_words(heading) <= _SHORT_HEADING_WORDS
        if sentences[0].section or is_worth_a_heading:
            by_document = groupby(sentences, key=lambda each: each.passage.document_id)
            parts += [f"## {escape(heading)}", *(_paragraph(group) for _, group in by_document)]
        else:
            strays.append(f"- {_paragraph(sentences)}")
    if strays:
        parts += [f"## {_OTHER_SOURCES}", "\n".join(strays)]
    return "\n\n".join(parts)


def _answer(chosen: Sequence[Candidate]) -> list[Candidate]:
    """The best sentence, with those that it leans on and those that lean on it."""
    best = max(chosen, key=lambda each: each.worth)
    root = (*best.needs, best)[0]
    return sorted((c for c in chosen if c is root or root in c.needs), key=lambda c: c.place)


def _paragraph(sentences: Iterable[Candidate]) -> str:
    return " ".join(f"{escape(each.passage.quote)} [{each.fact_id}]" for each in sentences)


def _heading(candidate: Candidate) -> str:
    if candidate.section:
        return shortened(candidate.section, _LONGEST_TITLE_WORDS)
    title = candidate.passage.title
    if count_words(title) > _SHORT_HEADING_WORDS:
        title = _SUBTITLE.split(title)[0] or title
    return shortened(title, _LONGEST_HEADING_WORDS)
