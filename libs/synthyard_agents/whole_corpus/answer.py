"""The document for a question about the whole corpus, which any provider can return."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from synthyard_agents.lookups import Lookups
from synthyard_agents.names import terms_in
from synthyard_agents.quoting import escape_markdown
from synthyard_agents.tools.length import count_words, within_words
from synthyard_agents.whole_corpus.census import Census, Request, take_census
from synthyard_agents.whole_corpus.introductions import introductions, write_introductions
from synthyard_agents.whole_corpus.listing import all_documents, kinds_of, short_title
from synthyard_agents.whole_corpus.overview import Show, write_overview
from synthyard_agents.whole_corpus.reading import census_by_reading, needs_reading
from synthyard_agents.whole_corpus.requests import asks_for_overview, tally_of
from synthyard_base.text.sentences import split_sentences
from synthyard_synthesis.documents.content.computed import computed_passage
from synthyard_synthesis.launches.states import title_for

if TYPE_CHECKING:
    from synthyard_corpus.passage import Passage
    from synthyard_corpus.results import DocumentSummary
    from synthyard_corpus.search.view import CorpusView
    from synthyard_synthesis.plugins.contract import AgentContext

_OVERVIEW_WORDS = 600
# Without `max_words`, how many items follow a count, and how many a list has.
_SHOWN_WITH_A_COUNT, _LONGEST_LIST = 25, 500
_HEADER_FACTS = 15
_THEM = re.compile(r"(?i).*\b(?:these|this|the|our|all) (\w+)(?: about| cover| say)?\W*$")


async def whole_corpus_answer(
    context: AgentContext, question: str, max_words: int | None = None
) -> dict[str, Any] | None:
    """An agent's raw output for an overview of the documents, or a count, list or choice of them.

    None for any other question, and for a job with outside sources. It costs one look-up.
    """
    view = context.corpus
    if view is None or context.spec.sources or len(split_sentences(question)) > 1:
        return None
    if tally := tally_of(question):
        request = await asyncio.to_thread(Request.read, tally, view)
        if request.is_exact:
            write = partial(_counted, take_census, request, max_words)
            return await _looked_up(context, question, write)
        if await asyncio.to_thread(needs_reading, request, view):
            read = partial(census_by_reading, settings=context.settings)
            return await _looked_up(context, question, partial(_counted, read, request, max_words))
    if await asyncio.to_thread(_wants_overview, question, view):
        return await _looked_up(context, question, partial(_overview, max_words))
    if found := await asyncio.to_thread(introductions, question.strip(), view):
        return await _looked_up(context, question, partial(write_introductions, found, max_words))
    return None


async def _looked_up(
    context: AgentContext, question: str, write: Callable[[CorpusView, Show], dict[str, Any] | None]
) -> dict[str, Any] | None:
    output = await Lookups(context).read_corpus("list_documents", {"query": question}, write)
    return {"title": title_for(question), "gaps": [], **output} if output else None


def _wants_overview(question: str, view: CorpusView) -> bool:
    """Also "Summarise these leases", if the documents or the corpus go by that name."""
    if asks_for_overview(question):
        return True
    named = _THEM.match(question)
    if not (named and asks_for_overview(question, kind := terms_in(named[1]))):
        return False
    return kind <= kinds_of(all_documents(view)) | terms_in(view.snapshot.corpus.replace("_", " "))


def _overview(max_words: int | None, view: CorpusView, show: Show) -> dict[str, Any] | None:
    whole = write_overview(view, show, max_words or _OVERVIEW_WORDS)
    markdown = within_words(whole, max_words)
    cut = ["The overview does not fit within max_words."] * (markdown != whole)
    return {"markdown": markdown, "partial_reasons": cut} if markdown else None


def _counted(
    take: Callable[[Request, CorpusView], Census | None],
    request: Request,
    max_words: int | None,
    view: CorpusView,
    show: Show,
) -> dict[str, Any] | None:
    census = take(request, view)
    return _written(request, census, max_words, view, show) if census else None


def _written(
    request: Request, census: Census, max_words: int | None, view: CorpusView, show: Show
) -> dict[str, Any]:
    """The count, and then as many of the items as there is room for."""
    wants_list = not request.tally.wants_count or request.conditions.by
    total = len(census.lines or census.members)
    members = [] if census.lines else census.members[:_LONGEST_LIST]
    lines = (census.lines or [_item(each, census) for each in members])[
        : _LONGEST_LIST if wants_list else _SHOWN_WITH_A_COUNT
    ]
    statements = list(census.statements)
    left = (max_words or 0) - count_words(" ".join([*statements, _first(total, total)]))
    lines = [line for line in lines if not max_words or (left := left - count_words(line)) >= 0]
    is_cut = len(lines) < total
    statements += [_first(len(lines), total)] * (is_cut and bool(lines))
    [computed] = show([computed_passage("\n".join([*statements, *lines]), census.method)])
    items = [f"- {escape_markdown(line)} [{computed}]" for line in lines]
    for at, member in enumerate(members[: len(lines)]):
        reasons = census.evidence.get(member.document_id) or _header(request, member, view)
        items[at] += "".join(f"[{fact_id}]" for fact_id in show(reasons))
    opening = " ".join(f"{escape_markdown(each)} [{computed}]" for each in statements)
    cut = (
        f"The list has {len(lines):,} of {total:,} items. A table of the documents gives them all."
    )
    return {
        "markdown": "\n\n".join(filter(None, [within_words(opening, max_words), "\n".join(items)])),
        "partial_reasons": [*census.partial_reasons, *[cut] * bool(is_cut and wants_list)],
    }


def _first(shown: int, total: int) -> str:
    return f"The first {shown:,} of the {total:,} follow."


def _item(document: DocumentSummary, census: Census) -> str:
    title, name = short_title(document), document.document_id
    value = " ".join(census.values.get(name, "").split())
    return title + f" ({name})" * (title != name) + f": {value}" * bool(value)


def _header(request: Request, document: DocumentSummary, view: CorpusView) -> list[Passage]:
    """The line that gives the field, or else the first, so that the item leads to its document."""
    facts = view.get_document_facts(document.document_id, limit=_HEADER_FACTS).items
    names = [terms_in(name.replace("_", " ")) for name in request.conditions.fields]
    return [each for each in facts if terms_in(each.quote.partition(":")[0]) in names] or facts[:1]
