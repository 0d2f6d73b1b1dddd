"""Searching, and ranking what was found with the relevance model."""

from __future__ import annotations

import asyncio
import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate, groupby, zip_longest
from typing import NamedTuple, TypeAlias, TypedDict

from synthyard import InputError, UnavailableError
from synthyard.plugins import AgentContext
from synthyard_agents import (
    AnswerModel,
    CorpusView,
    Lookups,
    Passage,
    RelevanceModel,
    asks_for_overview,
    is_english,
    terms_in,
)
from synthyard_langgraph.guided.asking import TEXT_BYTES, first_bytes, fitting
from synthyard_langgraph.guided.questions import is_latin, share_in

_Show: TypeAlias = Callable[[Iterable[Passage]], list[str]]

_FIND_BYTES = TEXT_BYTES // 3
_TITLE_BYTES = 120
_OPENING_FACTS, _FACTS_OF_A_NODE = 4, 12
_FACTS_SCORED, _FACTS_READ, _GIST_BYTES = 8, 3, 640


class Find(TypedDict):
    """About a paragraph of one document, in the plain form that a checkpoint can hold."""

    fact_ids: list[str]
    # The fact of another find that led the search here.
    via: str | None
    # The relevance model's logit, where an answer has more than 0. None without that model.
    score: float | None


class Reading(NamedTuple):
    """What the answer model made of some facts."""

    fact_id: str
    # The few words of it that answer.
    answer: str
    # The logits by which its answer beats "no answer".
    margin: float


class Finder:
    """A look-up that the exploration budget can't pay for finds nothing."""

    def __init__(self, context: AgentContext) -> None:
        self.shown = context.facts
        # What the reader should know about the search.
        self.gaps: list[str] = []
        self.partial_reasons: list[str] = []
        self._context, self._settings = context, context.settings
        self._lookups = Lookups(context)

    async def search(self, query: str, depth: int) -> list[Find]:
        """The corpus and the sources take turns, since their ranks can't be compared."""
        each = [await self._search_corpus(query, depth)] if self._context.corpus else []
        for name in dict.fromkeys(self._context.spec.sources):
            results = await self._lookups.search_source(name, query)
            each.append(None if results is None else [_find(r) for rs in results for r in rs if r])
        if None in each:
            self.partial_reasons.append("The exploration budget ran out before the last search.")
        if all(finds is None for finds in each):
            each = [self.by_document(list(self.shown))]
        turns = zip_longest(*(finds[:depth] for finds in each if finds))
        return [self._trimmed(find, query) for turn in turns for find in turn if find]

    async def read_node(self, node: str, query: str) -> list[Find]:
        def read(view: CorpusView, show: _Show) -> list[str]:
            try:
                return show(view.get_facts(node, limit=_FACTS_OF_A_NODE).items)
            except InputError:
                return []

        fact_ids = await self._lookups.read_corpus("get_facts", {"node_id": node}, read)
        if not fact_ids:
            self.gaps.append(f'Nothing was read about the start node "{node}".')
        return [self._trimmed(find, query) for find in self.by_document(fact_ids or [])]

    async def ranked(self, question: str, finds: Sequence[Find]) -> list[Find]:
        """Best first. Without the relevance model they keep the search's order."""
        scores = await self._scores(question, [self.text_of([f["fact_ids"]]) for f in finds])
        if not scores:
            return list(finds)
        by_score = sorted(zip(scores, finds, strict=True), key=lambda pair: -pair[0])
        return [{**find, "score": score} for score, find in by_score]

    async def best_facts(self, question: str, fact_ids: Sequence[str]) -> list[str]:
        """Those most likely to hold the answer, best first."""
        near = sorted(fact_ids, key=lambda f: -share_in(question, terms_in(self.shown[f].quote)))
        near = near[:_FACTS_SCORED]
        if scores := await self._scores(question, [self.text_of([[each]]) for each in near]):
            return sorted(near, key=lambda each: -scores[near.index(each)])
        return near

    async def answering_fact(self, question: str, fact_ids: Sequence[str]) -> Reading | None:
        """The one in which the answer model finds the likeliest answer. None without that model."""
        quotes = [" ".join(self.shown[each].quote.split()) for each in fact_ids]

        def find(text: str) -> Reading | None:
            if not (is_english(question, text) and (model := AnswerModel.open(self._settings))):
                return None
            (span,) = model.find(question, [text], least=-math.inf)
            ends = list(accumulate(len(quote) + 1 for quote in quotes))
            if span is None:
                return None
            return Reading(fact_ids[bisect_right(ends, span.start)], span.text, span.score)

        try:
            return await asyncio.to_thread(find, " ".join(quotes))
        except UnavailableError as error:
            self.gaps.append(f"No answer model read the passages. {error.cause}")
            return None

    async def narrowed(
        self, question: str, finds: Sequence[Find], keep: Sequence[str]
    ) -> list[Find]:
        """Only `keep`, their best facts and their links. A CPU reads few words a second."""
        if finds[0]["score"] is None:
            return list(finds)
        needed = {*keep, *(find["via"] for find in finds)}
        narrow: list[Find] = []
        for find in finds:
            best = (await self.best_facts(question, find["fact_ids"]))[:_FACTS_READ]
            count = fitting([self.shown[each].quote for each in best], _GIST_BYTES // len(finds))
            kept = [each for each in find["fact_ids"] if each in best[:count] or each in needed]
            narrow.append({**find, "fact_ids": kept})
        return narrow

    def by_document(self, fact_ids: Sequence[str]) -> list[Find]:
        runs = groupby(fact_ids, key=lambda fact_id: self.shown[fact_id].document_id)
        return [_find(list(run)) for _, run in runs]

    def text_of(self, passages: Iterable[Sequence[str]]) -> str:
        """What a model reads: each passage under its title, with no fact ids."""
        return "\n\n".join(_text_of([self.shown[each] for each in ids]) for ids in passages)

    async def _search_corpus(self, query: str, depth: int) -> list[Find] | None:
        def read(view: CorpusView, show: _Show) -> list[Find]:
            if asks_for_overview(query):
                sample = view.sample_documents(depth)
                pages = (view.get_document_facts(each, limit=_OPENING_FACTS) for each in sample)
                return [_find(show(page.items)) for page in pages if page.items]
            return [
                _find(show(each.facts), show([each.via])[0] if each.via else None)
                for each in view.search_excerpts(query, limit=depth)
                if each.facts and not (each.is_reference or each.is_boilerplate)
            ]

        return await self._lookups.read_corpus("search_facts", {"query": query}, read)

    async def _scores(self, question: str, texts: Sequence[str]) -> list[float]:
        def score() -> list[float]:
            model = RelevanceModel.open(self._settings)
            return model.score(question, texts) if model else []

        # The relevance model reads English, and scores other scripts low whatever they say.
        if not texts or not is_latin(question):
            return []
        try:
            return await asyncio.to_thread(score)
        except UnavailableError as error:
            self.gaps.append(f"The job's model alone judged the passages. {error.cause}")
            return []

    def _trimmed(self, find: Find, query: str) -> Find:
        return {**find, "fact_ids": _around_best(find["fact_ids"], query, self.shown)}


def _find(fact_ids: list[str], via: str | None = None) -> Find:
    return Find(fact_ids=fact_ids, via=via, score=None)


def _around_best(fact_ids: list[str], query: str, shown: Mapping[str, Passage]) -> list[str]:
    """As many facts as fit, around the one with most of the query's words."""
    shares = [share_in(query, terms_in(shown[fact_id].quote)) for fact_id in fact_ids]
    best = shares.index(max(shares))
    nearest = sorted(range(len(fact_ids)), key=lambda at: abs(at - best))
    count = fitting([shown[fact_ids[at]].quote for at in nearest], _FIND_BYTES)
    return [fact_ids[at] for at in sorted(nearest[:count])]


def _text_of(facts: Sequence[Passage]) -> str:
    first = facts[0]
    labels = dict.fromkeys(filter(None, (first.title, first.heading)))
    title = ", ".join(first_bytes(label, _TITLE_BYTES) for label in labels)
    sentences = dict.fromkeys(text for f in facts for text in (f.context, f.quote) if text)
    return f"{title}: {' '.join(' '.join(sentences).split())}"
