"""Arranging chosen sentences as a document: the answer, then a section for each subject."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from synthyard.documents.exports.markdown import escape
from synthyard.jobs.evidence import Passage
from synthyard_extractive.candidates import Candidate, candidates_of
from synthyard_extractive.finds import Find, Weights
from synthyard_extractive.prose import count_words, first_words
from synthyard_extractive.selection import select

_OTHER_SOURCES = "Further findings"
_SHORT_HEADING_WORDS = 6
_LONGEST_HEADING_WORDS = 12
_SUBTITLE = re.compile(r": | [-–—‒|] ")


def write(
    finds: Sequence[Find], shown: Mapping[str, Passage], weights: Weights, max_words: int
) -> tuple[str, list[str]]:
    """The Markdown, and the reasons why it is partial."""
    candidates = candidates_of(finds, shown, weights)
    chosen = select(candidates, lambda trial: count_words(_arrange(trial)) <= max_words)
    if chosen:
        return _arrange(chosen), []
    best = max(candidates, key=lambda candidate: candidate.worth)
    opening = first_words(_one_line(best.passage.quote), max(max_words - 1, 1))
    return f"{escape(opening)} [{best.fact_id}]", ["No whole sentence fits within max_words."]


def _arrange(chosen: Sequence[Candidate]) -> str:
    answer = _answer(chosen)
    sections: dict[str, list[Candidate]] = {}
    for candidate in sorted(chosen, key=lambda each: each.place):
        if candidate not in answer:
            sections.setdefault(_heading(candidate.passage), []).append(candidate)
    parts, strays = [paragraph(answer)], []
    for heading, sentences in sections.items():
        if len(sentences) > 1 or count_words(heading) <= _SHORT_HEADING_WORDS:
            parts += [f"## {escape(heading)}", paragraph(sentences)]
        else:
            strays.append(f"- {paragraph(sentences)}")
    if strays:
        parts += [f"## {_OTHER_SOURCES}", "\n".join(strays)]
    return "\n\n".join(parts)


def _answer(chosen: Sequence[Candidate]) -> list[Candidate]:
    """The best sentence, with those that it leans on and those that lean on it."""
    best = max(chosen, key=lambda each: each.worth)
    root = (*best.needs, best)[0]
    return sorted((c for c in chosen if c is root or root in c.needs), key=lambda c: c.place)


def paragraph(sentences: Sequence[Candidate]) -> str:
    return " ".join(f"{escape(_one_line(s.passage.quote))} [{s.fact_id}]" for s in sentences)


def _heading(passage: Passage) -> str:
    title = _one_line(passage.title)
    if count_words(title) > _SHORT_HEADING_WORDS:
        title = _SUBTITLE.split(title)[0] or title
    return shortened(title, _LONGEST_HEADING_WORDS)


def shortened(text: str, words: int) -> str:
    opening = first_words(line := _one_line(text), words)
    return line if opening == line else f"{opening}…"


def _one_line(text: str) -> str:
    return " ".join(text.split())
