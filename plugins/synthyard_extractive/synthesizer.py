"""The synthesizer: search, follow leads, write."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from pydantic import BaseModel

from synthyard.plugins.contract import AgentContext
from synthyard_agents.graphs import run_graph
from synthyard_agents.states import SynthesisState, split_scoped_question
from synthyard_extractive.explorer import Explorer
from synthyard_extractive.finds import Find, merged
from synthyard_extractive.relevance import bears_on_question
from synthyard_extractive.writing import shortened, write

DEFAULT_MAX_WORDS = 300


class Research(TypedDict, total=False):
    question: str
    max_words: int
    finds: list[Find]
    output: dict[str, Any]


class ExtractiveSynthesizer:
    state_model: ClassVar[type[BaseModel]] = SynthesisState

    def __init__(self, context: AgentContext, *, model_id: str | None = None) -> None:
        self._context = context

    async def run(self, state: SynthesisState, *, recursion_limit: int) -> Mapping[str, Any]:
        first = Research(
            question=split_scoped_question(state.question)[0],
            max_words=state.max_words or DEFAULT_MAX_WORDS,
        )
        explorer = Explorer(self._context)
        last = await run_graph(
            _graph(), self._context, first, recursion_limit=recursion_limit, context=explorer
        )
        return dict(last["output"])


async def _search(state: Research, runtime: Runtime[Explorer]) -> Research:
    explorer, question = runtime.context, state["question"]
    found = await asyncio.gather(
        explorer.search(question, limit=12),
        *(explorer.ask_source(name, question) for name in explorer.launch.spec.sources),
    )
    return {"finds": merged(find for finds in found for find in finds or ())}


def _write(state: Research, runtime: Runtime[Explorer]) -> Research:
    explorer, finds = runtime.context, state["finds"]
    title = shortened(state["question"], 40)
    weights = explorer.weigh(state["question"], finds)
    if not any(bears_on_question(explorer.coverage_of(f, weights), f["similarity"]) for f in finds):
        return {"output": {"title": title, "markdown": "", "no_evidence": True}}
    markdown, reasons = write(finds, explorer.shown, weights, state["max_words"])
    return {"output": {"title": title, "markdown": markdown, "partial_reasons": reasons}}


@cache
def _graph() -> CompiledStateGraph[Any, Any, Any, Any]:
    graph = StateGraph(Research, context_schema=Explorer)
    graph.add_sequence([("search", _search), ("write", _write)])
    return graph.add_edge(START, "search").add_edge("write", END).compile()
