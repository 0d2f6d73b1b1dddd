"""The agent's look-ups. Each is counted and traced as the tool call that it stands for."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from synthyard import InputError
from synthyard.plugins import AgentContext
from synthyard_agents import CorpusView, Excerpt, Lookups, asks_for_overview, leaning, terms_in
from synthyard_extractive.finds import (
    Find,
    coverage,
    merged,
    runs_of,
    terms_of,
    weakened,
)
from synthyard_extractive.forms import asks_for_references
from synthyard_extractive.named import Show, header, introduction, numbered_documents
from synthyard_extractive.question import Question

_FACTS_OF_A_NODE = 20
_NODES_NAMED = 40
_NAMED_DEPTH = 3
# Of its strength, what a find keeps beside other searches' if it has no word of the query.
_WITHOUT_WORDS = 0.1
_FALL = 0.6
_WHOLE_QUESTION = 0.9
_DOCUMENTS_SAMPLED = 12
_OPENING_FACTS = 3


# LangGraph takes only a dataclass, a model or a mapping as the context of a run.
@dataclass(init=False, eq=False)
class Explorer:
    """A look-up that the exploration budget can't pay for finds nothing."""

    def __init__(self, context: AgentContext) -> None:
        self.context = context
        self.shown = context.facts
        # What the budget kept from being asked even once, in words for the reader.
        self.unasked: list[str] = []
        self._lookups = Lookups(context)

    async def search_everywhere(self, query: str, *, depth: int) -> list[Find]:
        found = await asyncio.gather(
            self.search(query, depth=depth, needed_for="the corpus"),
            *(self._ask_source(name, query) for name in dict.fromkeys(self.context.spec.sources)),
        )
        return merged(self._on_one_scale(query, found[0], [f for each in found[1:] for f in each]))

    def _on_one_scale(self, query: str, inside: list[Find], outside: list[Find]) -> list[Find]:
        """Even a source that knows nothing has a best find, so the query's words compare them."""
        if not outside:
            return inside
        weights = self.question(query, outside).weights
        shares = [coverage(weights, terms_of(find, self.shown)) for find in [*inside, *outside]]
        # The corpus's ranking knows more than words, so its finds keep their order.
        shares[: len(inside)] = [max(shares[: len(inside)], default=0)] * len(inside)
        return [
            weakened(find, max(share / (max(shares) or 1), _WITHOUT_WORDS))
            for find, share in zip([*inside, *outside], shares, strict=True)
        ]

    async def search(
        self, query: str, *, depth: int, needed_for: str = "", documents: Sequence[str] = ()
    ) -> list[Find]:
        """With `documents`, it searches only those of them that the job may see."""

        def read(view: CorpusView, show: Show) -> list[Find]:
            if documents:
                if not (visible := set(documents).intersection(view.document_ids())):
                    return []
                view = view.narrowed(documents=sorted(visible))
            if asks_for_overview(query):
                return _openings(view, show)
            excerpts = _excerpts(view, query, depth)
            if not asks_for_references(query):
                excerpts = [each for each in excerpts if not each.is_reference]
            ranked = zip(excerpts, _strengths(excerpts), strict=True)
            finds = [_find(view, show, excerpt, strength) for excerpt, strength in ranked]
            for document_id in numbered_documents(view, query):
                own = _excerpts(view.narrowed(documents=[document_id]), query, _NAMED_DEPTH)
                finds += [_find(view, show, each, _WHOLE_QUESTION * each.score) for each in own]
                excerpts = [*own, *excerpts]
            defining = introduction(view, show, query, excerpts)
            return merged([*defining, *finds, *header(view, show, query, excerpts)])

        arguments = {"query": query, **({"documents": list(documents)} if documents else {})}
        return await self._read_corpus("search_facts", arguments, read, needed_for)

    async def read_node(self, node: str) -> list[Find]:
        def read(view: CorpusView, show: Show) -> list[Find]:
            try:
                facts = view.get_facts(node, limit=_FACTS_OF_A_NODE).items
            except InputError:
                return []
            return _by_rank(runs_of(show(facts), self.shown))

        return await self._read_corpus("get_facts", {"node_id": node}, read, f'the node "{node}"')

    async def name_nodes(self, query: str) -> list[str]:
        def read(view: CorpusView, _: Show) -> list[str]:
            return [node.name for node in view.search_graph(query, limit=_NODES_NAMED).items]

        return await self._lookups.read_corpus("search_graph", {"query": query}, read) or []

    def question(self, text: str, finds: Sequence[Find]) -> Question:
        """Its terms are counted in the corpus, and in what came from outside it."""
        view, terms = self.context.corpus, terms_in(text)
        counts = view.term_frequencies(terms) if view else {}
        outside = [
            terms_of(find, self.shown)
            for find in finds
            if view is None or self.shown[find["fact_ids"][0]].corpus != view.snapshot.corpus
        ]
        frequencies = {t: counts.get(t, 0) + sum(t in held for held in outside) for t in terms}
        return Question(text, frequencies, len(outside) + (view.excerpt_count if view else 0))

    async def _ask_source(self, name: str, query: str) -> list[Find]:
        results = await self._lookups.search_source(name, query)
        if results is None:
            self.unasked.append(f'the source "{name}"')
        return [
            Find(fact_ids=run, strength=_strength_at(rank))
            for rank, runs in enumerate(results or ())
            for run in runs
        ]

    async def _read_corpus(
        self,
        tool: str,
        arguments: dict[str, Any],
        read: Callable[[CorpusView, Show], list[Find]],
        needed_for: str,
    ) -> list[Find]:
        finds = await self._lookups.read_corpus(tool, arguments, read)
        if finds is None and needed_for and self.context.corpus:
            self.unasked.append(needed_for)
        return finds or []


def _excerpts(view: CorpusView, query: str, depth: int) -> list[Excerpt]:
    return [each for each in view.search_excerpts(query, limit=depth) if not each.is_boilerplate]


def _openings(view: CorpusView, show: Show) -> list[Find]:
    sample = view.sample_documents(_DOCUMENTS_SAMPLED)
    pages = (view.get_document_facts(each, limit=_OPENING_FACTS) for each in sample)
    return [Find(fact_ids=show(page.items), strength=1.0) for page in pages if page.items]


def _find(view: CorpusView, show: Show, excerpt: Excerpt, strength: float) -> Find:
    """An excerpt that opens with "It" takes in the sentences before it."""
    facts = excerpt.facts
    if facts and leaning(facts[0].quote):
        before = view.get_fact_sources(facts[0]).before
        facts = [*(each for each in before if each.heading == facts[0].heading), *facts]
    return Find(
        fact_ids=show(facts),
        strength=strength,
        similarity=excerpt.similarity,
        via=show([excerpt.via])[0] if excerpt.via else None,
    )


def _strengths(excerpts: Sequence[Excerpt]) -> Iterator[float]:
    """A steep fall in score parts the passages that answer from those that share a word.

    One that holds most of the question is strong wherever it ranks.
    """
    before, factor = 0.0, 1.0
    for excerpt in excerpts:
        factor = _FALL if excerpt.score < _FALL * before else factor
        before = excerpt.score
        yield max(excerpt.score * factor, _WHOLE_QUESTION * excerpt.coverage**2)


def _by_rank(runs: Sequence[list[str]]) -> list[Find]:
    return [Find(fact_ids=run, strength=_strength_at(rank)) for rank, run in enumerate(runs)]


def _strength_at(rank: int) -> float:
    return 1 / (1 + rank / 4)
