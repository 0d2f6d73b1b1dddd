"""A document that the question names. Its start says who wrote it, when, and what it is about."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

import regex

from synthyard_agents import CorpusView, Excerpt, Passage, names_in, summary_in, terms_in
from synthyard_extractive.finds import Find, file_label, label_of
from synthyard_extractive.forms import term_to_define
from synthyard_extractive.prose import count_words

Show = Callable[[Iterable[Passage]], list[str]]

_HEADER_FACTS, _FIRST_FACTS, _INTRODUCING_FACTS = 12, 30, 3
_HEADER_STRENGTH = 0.9
_SHORTEST_SENTENCE = 5
_SENTENCE = regex.compile(r"(?s)(?![\w -]{2,20}: ).+[.!]\W*")


def numbered_documents(view: CorpusView, query: str) -> list[str]:
    """For "RFC 822", the id of rfc0822.txt, whose text may never say so."""
    found = []
    for name in names_in(query):
        if numbered := regex.fullmatch(r"(\p{L}+)[ -]?(\d+)", name):
            word, number = numbered.groups()
            alike = view.narrowed([f"id=*{word}*{number}*"]).document_ids()
            found += [each for each in alike if _letters(label_of(each)) == _letters(name)][:1]
    return found


def header(view: CorpusView, show: Show, query: str, excerpts: Sequence[Excerpt]) -> list[Find]:
    for fact in (fact for excerpt in excerpts for fact in excerpt.facts):
        names = (terms_in(file_label(fact)), terms_in(fact.title.partition(": ")[0]))
        if any(name and name <= terms_in(query) for name in names):
            facts = view.get_document_facts(fact.document_id, limit=_HEADER_FACTS).items
            opening = [each for each in facts if each.heading == facts[0].heading]
            is_new = fact not in opening and bool(fact.heading)
            return [Find(fact_ids=show(opening), strength=_HEADER_STRENGTH)] if is_new else []
    return []


def introduction(
    view: CorpusView, show: Show, query: str, excerpts: Sequence[Excerpt]
) -> list[Find]:
    """For "What is X?": the first sentences of the document whose title or file's name is X."""
    term = term_to_define(query)
    if not term or not (name := _letters(term)):
        return []
    for first in (excerpt.facts[0] for excerpt in excerpts if excerpt.facts):
        is_its_file = _letters(file_label(first)) == name
        # A title may open with a number, as "RFC 793 – Transmission Control Protocol" does.
        titles = regex.split(r"(?<=\d) [-–—] ", regex.split(r": | \(", first.title)[0])
        if is_its_file or name in map(_letters, titles):
            facts = view.get_document_facts(first.document_id, limit=_FIRST_FACTS).items
            summary = summary_in(facts)
            prose = summary or [f for f in facts if _is_sentence(f.quote)][:_INTRODUCING_FACTS]
            prose = [each for each in prose if each.heading == prose[0].heading]
            is_named = any(name in _letters(each.quote) for each in prose)
            if prose and (is_its_file or summary or is_named):
                return [Find(fact_ids=show(prose), strength=1.0, defines=term)]
    return []


def _is_sentence(text: str) -> bool:
    return count_words(text) >= _SHORTEST_SENTENCE and bool(_SENTENCE.fullmatch(text))


def _letters(text: str) -> str:
    """ "Data Classes" and "dataclasses" have the same."""
    return "".join(filter(str.isalnum, text.casefold())).removesuffix("s")
