"""The agent's look-ups. Each is counted and traced as the tool call that it stands for."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from synthyard.errors import InputError
from synthyard.jobs.evidence import Passage
from synthyard.plugins.contract import AgentContext
from synthyard.text.tokens import search_terms
from synthyard_agents.source_tools import tool_name
from synthyard_agents.tools import Toolbox
from synthyard_extractive.finds import Find, Weights, coverage, weigh_terms, weigh_within

if TYPE_CHECKING:
    from synthyard.corpus.results import Excerpt
    from synthyard.corpus.view import CorpusView

_FACTS_OF_A_NODE = 20


class Explorer:
    def __init__(self, context: AgentContext) -> None:
        self.launch = context.launch
        self.shown = context.launch.evidence.shown
        self._log = Toolbox.of(context.tools).log

    def can_afford(self, tool: str, arguments: dict[str, Any]) -> bool:
        """A call that an earlier attempt paid for is free."""
        paid = (c for c in self._log.calls if c.explores and c.tool == tool)
        return self._log.exploration_left > 0 or any(c.arguments == arguments for c in paid)

    async def search(self, query: str, *, limit: int) -> list[Find] | None:
        """None when the budget is spent, as for the other look-ups."""

        def read(view: CorpusView) -> list[Find]:
            return self._finds(view.search_excerpts(query, limit=limit))

        return await self._read_corpus("search_facts", {"query": query}, read)

    async def read_node(self, node: str) -> list[Find] | None:
        def read(view: CorpusView) -> list[Find]:
            try:
                facts = view.get_facts(node, limit=_FACTS_OF_A_NODE).items
            except InputError:
                return []
            return [self._find(run, strength=1.0) for run in _runs(facts)]

        return await self._read_corpus("get_facts", {"node_id": node}, read)

    async def ask_source(self, name: str, query: str) -> list[Find] | None:
        from synthyard_agents.job_sources import JobSources

        tool, arguments = tool_name(name), {"query": query}
        if not self.can_afford(tool, arguments):
            return None
        with self._log.recording(tool, arguments, explores=True) as call:
            answer = await (await JobSources.of(self.launch)).search(name, query)
            call.fact_ids = [fact for runs in answer.results for run in runs for fact in run]
            call.outcome = "error" if answer.failure else call.outcome
        return [
            Find(fact_ids=run, strength=1 / (1 + rank / 4), similarity=None, via=None)
            for rank, runs in enumerate(answer.results)
            for run in runs
        ]

    def weigh(self, question: str, finds: Sequence[Find]) -> dict[str, float]:
        """Blocks. A term's rarity is counted in the corpus and in what the sources gave."""
        view = self.launch.corpus
        outside = [self.text_of(f) for f in finds if self.shown[f["fact_ids"][0]].corpus is None]
        if view is None:
            return weigh_within(question, outside)
        terms = list(dict.fromkeys(search_terms(question)))
        counts = view.term_frequencies(terms)
        held = [set(search_terms(text)) for text in outside]
        frequencies = {t: counts.get(t, 0) + sum(t in each for each in held) for t in terms}
        return weigh_terms(frequencies, view.excerpt_count + len(held))

    def text_of(self, find: Find) -> str:
        facts = [self.shown[fact_id] for fact_id in find["fact_ids"]]
        return " ".join([facts[0].title, *(fact.quote for fact in facts)])

    def coverage_of(self, find: Find, weights: Weights) -> float:
        return coverage(weights, set(search_terms(self.text_of(find))))

    async def _read_corpus(
        self, tool: str, arguments: dict[str, Any], read: Callable[[CorpusView], list[Find]]
    ) -> list[Find] | None:
        if self.launch.corpus is None:
            return []
        if not self.can_afford(tool, arguments):
            return None
        with self._log.recording(tool, arguments, explores=True) as call:
            finds = await asyncio.to_thread(read, self.launch.corpus)
            call.fact_ids = [fact_id for find in finds for fact_id in find["fact_ids"]]
        return finds

    def _finds(self, excerpts: Sequence[Excerpt]) -> list[Find]:
        return [
            self._find(e.facts, strength=1 / (1 + rank / 2), similarity=e.similarity, via=e.via)
            for rank, e in enumerate(excerpts)
        ]

    def _find(
        self,
        facts: Sequence[Passage],
        *,
        strength: float,
        similarity: float | None = None,
        via: Passage | None = None,
    ) -> Find:
        show = self.launch.evidence.show
        return Find(
            fact_ids=show(facts),
            strength=strength,
            similarity=similarity,
            via=show([via])[0] if via else None,
        )


def _runs(facts: Sequence[Passage]) -> list[list[Passage]]:
    runs: list[list[Passage]] = []
    for fact in sorted(facts, key=lambda fact: (fact.document_id, fact.start or 0)):
        if runs and are_adjacent(runs[-1][-1], fact):
            runs[-1].append(fact)
        else:
            runs.append([fact])
    return runs


def are_adjacent(first: Passage, second: Passage) -> bool:
    gap = (second.start or 0) - (first.end or 0)
    return first.document_id == second.document_id and 0 <= gap <= 2
