"""Answering a question about documents as wholes, such as "Which paper proposed X?".

All its words are in a title, so every passage under that title would match it equally well.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import regex

from synthyard_agents.names import terms_in
from synthyard_agents.quoting import (
    cited_fact_ids,
    escape_markdown,
    neighbours_among,
    quoted_paragraphs,
)
from synthyard_agents.tools.length import count_words, within_words
from synthyard_corpus.passage import Passage
from synthyard_synthesis.documents.content.computed import computed_passage

if TYPE_CHECKING:
    from synthyard_agents.whole_corpus.overview import Show
    from synthyard_corpus.search.view import CorpusView

_PRESENTS = r"(?:introduc|propos|describ|defin|specif|cover|add|present|writt)\w*"
_WHICH = regex.compile(rf"(?i)wh(?:ich|at) (?P<kind>\w+) (?:{_PRESENTS}|is about) (?P<name>.+?)\W*")
_WHAT = regex.compile(
    rf"(?i)what (?:does|did) (?P<name>.+?) (?:{_PRESENTS}|do|say)\W*|what is (?P<name>.+?) about\W*"
)
_WHY = regex.compile(
    rf"(?i)why (?:was|were|is|are) (?P<name>.+?) (?:{_PRESENTS}|needed)\W*"
    r"|what (?:is|was) the (?:motivation|rationale) (?:for|of|behind) (?P<name>.+?)\W*"
)
_COMPARE = regex.compile(
    r"(?i)(?:compare(?: and contrast)?|what (?:is|are) the differences? between|how do(?:es)?)"
    r" (?P<name>.+?) (?:and|with|to|differ from|compare (?:to|with)) (?P<name>.+?)"
    r"(?: differ| compare)?\W*"
)
_KINDS = terms_in("document file paper article report proposal memo study standard specification")
_NAME_PARTS = regex.compile(r" [-–—] |: | \(")
_SUMMARY = regex.compile(r"(?i)\b(?:abstract|summary)$")
_REASONS = regex.compile(r"(?i)(?:^|[/\d.] )(?:motivation|rationale|purpose)\b")
_SENTENCE = regex.compile(r"(?s)(?![\w -]{2,20}: |\p{Ll}).+[.!:]\W*")
_STATES_ITS_AIM = regex.compile(
    r"(?:This \w+|We|In this \w+,? we) (?:\w+ly )?(?:propos|describ|introduc|add|defin|specif"
    r"|present|aim|outlin|explain|giv|review|report)\w*\b"
)
_SEARCHED, _MOST_DOCUMENTS, _FACTS_READ = 20, 3, 30
_SUMMARY_FACTS, _REASON_FACTS, _SHORTEST_SENTENCE = 3, 6, 5


def states_aim(sentence: str) -> bool:
    """Such as "This proposal adds…", with which a document says what it is for."""
    return bool(_STATES_ITS_AIM.match(sentence))


def summary_in(facts: Sequence[Passage]) -> list[Passage]:
    """The main sentences of the abstract that is among a document's first facts, if one is."""
    summary = [each for each in _prose(facts) if _SUMMARY.search(each.heading or "")]
    summary = [each for each in summary if each.heading == summary[0].heading]
    # An abstract may give much background before it says what the document itself does.
    aim = next((at for at, each in enumerate(summary) if states_aim(each.quote)), 0)
    start = aim if aim >= _SUMMARY_FACTS else 0
    return _finished(summary[start : start + _SUMMARY_FACTS])


def introductions(question: str, view: CorpusView) -> list[list[Passage]]:
    """What each document that it asks about says of itself, if it asks so. It blocks."""
    if asked := _COMPARE.fullmatch(question):
        sides = [_titled(name, view) for name in asked.captures("name")]
        firsts = [side[0] for side in sides if len(side) == 1]
        found = [_summary(each, view) for each in firsts]
        return found if len({each.document_id for each in firsts}) == 2 and all(found) else []
    if asked := _WHAT.fullmatch(question):
        found = [_summary(each, view) for each in _titled(asked["name"], view)]
        return found if len(found) == 1 and all(found) else []
    if asked := _WHY.fullmatch(question):
        firsts = _titled(asked["name"], view)
        reasons = _reasons(firsts[0], view) if len(firsts) == 1 else []
        return [[*_summary(firsts[0], view), *reasons]] if reasons else []
    if asked := _WHICH.fullmatch(question):
        kind, firsts = terms_in(asked["kind"]), _titled(asked["name"], view, or_partly=True)
        found = [_summary(each, view) for each in firsts if kind <= _KINDS | terms_in(each.title)]
        return found if len(found) <= _MOST_DOCUMENTS and all(found) else []
    return []


def write_introductions(
    found: Sequence[Sequence[Passage]], max_words: int | None, view: CorpusView, show: Show
) -> dict[str, Any] | None:
    """Each document gets an equal share of the words."""
    share = max_words and max(max_words // len(found), 1)
    parts = [within_words("\n\n".join(_blocks(each, view, show)), share) for each in found]
    return {"markdown": "\n\n".join(parts)} if all(map(cited_fact_ids, parts)) else None


def _blocks(passages: Sequence[Passage], view: CorpusView, show: Show) -> Iterator[str]:
    yield f"## {escape_markdown(passages[0].title)}"
    for own in (passages, _status(passages[0], view)):
        shown = dict(zip(show(own), own, strict=True))
        for run in neighbours_among(shown, shown):
            yield from quoted_paragraphs(run, shown)


def _status(fact: Passage, view: CorpusView) -> list[Passage]:
    """A reader must know that a proposal was rejected."""
    status = view.get_fields([fact.document_id])[fact.document_id].get("status")
    if not isinstance(status, str):
        return []
    stated = f"“{' '.join(fact.title.split())}” has the status “{status}”."
    return [computed_passage(stated, f"read from the field “status” of {fact.document_id}")]


def _titled(name: str, view: CorpusView, *, or_partly: bool = False) -> list[Passage]:
    """A fact of each document whose title, or one part of it, is the name.

    If there is none and `or_partly`, it is enough that the title has the name's words.
    """
    wanted = terms_in(name)
    excerpts = view.search_excerpts(name, limit=_SEARCHED) if wanted else []
    facts = {fact.document_id: fact for each in excerpts for fact in each.facts[:1]}.values()
    named = [f for f in facts if wanted in map(terms_in, [f.title, *_NAME_PARTS.split(f.title)])]
    return named or [f for f in facts if or_partly and wanted <= terms_in(f.title)]


def _summary(fact: Passage, view: CorpusView) -> list[Passage]:
    return summary_in(view.get_document_facts(fact.document_id, limit=_FACTS_READ).items)


def _reasons(fact: Passage, view: CorpusView) -> list[Passage]:
    outline = view.get_outline(fact.document_id)
    if not (section := next((s for s in outline if _REASONS.search(s.heading or "")), None)):
        return []
    limit = min(section.fact_count, _FACTS_READ)
    facts = view.get_document_facts(fact.document_id, limit=limit, offset=section.offset).items
    return _finished(_prose(facts)[:_REASON_FACTS])


def _finished(sentences: list[Passage]) -> list[Passage]:
    """Without one that announces a list or an example, unless that comes next."""
    pairs = zip_longest(sentences, sentences[1:])
    return [a for a, b in pairs if not a.quote.endswith(":") or (b and b.follows(a))]


def _prose(facts: Sequence[Passage]) -> list[Passage]:
    sentences = (each for each in facts if _SENTENCE.fullmatch(each.quote))
    return [each for each in sentences if count_words(each.quote) >= _SHORTEST_SENTENCE]
