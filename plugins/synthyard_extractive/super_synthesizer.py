"""The super-synthesizer: plan scopes from a survey, and later combine what the children cited."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, ClassVar, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from pydantic import BaseModel

from synthyard.plugins import AgentContext
from synthyard_agents import (
    MOST_SCOPES,
    Finding,
    Passage,
    SuperState,
    asks_for_overview,
    cited_fact_ids,
    run_graph,
    stand_alone,
    terms_in,
    title_for,
)
from synthyard_extractive.answering import Answer, judge_question
from synthyard_extractive.explorer import Explorer
from synthyard_extractive.finds import (
    Find,
    Weights,
    coverage,
    merged,
    runs_of,
    terms_of,
    weakened,
    weigh_terms,
)
from synthyard_extractive.scopes import choose_scopes, outline, themes
from synthyard_extractive.summaries import summary_of
from synthyard_extractive.writing import write

DEFAULT_MAX_WORDS = 800
_SURVEY_DEPTH, _FINDS_A_SCOPE, _DEEPEST_SURVEY = 30, 15, 100


class Work(TypedDict, total=False):
    # The `SuperState`, dumped.
    task: dict[str, Any]
    output: dict[str, Any]


class ExtractiveSuperSynthesizer:
    state_model: ClassVar[type[BaseModel]] = SuperState

    def __init__(self, context: AgentContext, *, model_id: str | None = None) -> None:
        self._context = context

    async def run(self, state: SuperState, *, recursion_limit: int) -> Mapping[str, Any]:
        last = await run_graph(
            _graph(),
            self._context,
            Work(task=state.model_dump(mode="json")),
            recursion_limit=recursion_limit,
            context=Explorer(self._context),
        )
        return dict(last["output"])


async def _plan(state: Work, runtime: Runtime[Explorer]) -> Work:
    explorer, task = runtime.context, SuperState.model_validate(state["task"])
    question = stand_alone(task.question, task.earlier, explorer.shown)
    plan = {"title": question, "markdown": "", "question": question}
    count, asked_for = task.scope_count, explorer.context.spec.scope_count
    if (corpus := explorer.context.corpus) and asks_for_overview(question):
        groups = await asyncio.to_thread(themes, corpus, count or MOST_SCOPES)
        if groups:
            return {"output": {**plan, "scopes": groups}}
    depth = min(max(_SURVEY_DEPTH, _FINDS_A_SCOPE * (task.scope_count or 0)), _DEEPEST_SURVEY)
    finds = await explorer.search_everywhere(question, depth=depth)
    answer = await asyncio.to_thread(judge_question, explorer, question, finds[:_SURVEY_DEPTH])
    if not answer.finds:
        # What this survey could not afford to search may still know.
        fallback = {"scopes": [question]} if explorer.unasked else answer.as_no_evidence(question)
        return {"output": {**plan, **fallback}}
    names = await explorer.name_nodes(question)
    scopes = []
    if count and task.is_outline and not asked_for and corpus:
        scopes = await asyncio.to_thread(outline, corpus, question, finds, explorer.shown, count)
    scopes = scopes or choose_scopes(question, finds, names, explorer.shown, count)
    scopes = [*task.start_nodes, *scopes] or [question]
    if asked_for and len(scopes) < asked_for:
        gap = f"The evidence divides into {len(scopes)} of the {asked_for} scopes asked for."
        return {"output": {**plan, "scopes": scopes, "gaps": [gap]}}
    return {"output": {**plan, "scopes": scopes}}


async def _combine(state: Work, runtime: Runtime[Explorer]) -> Work:
    task = SuperState.model_validate(state["task"])
    return {"output": await asyncio.to_thread(_combined, task, runtime.context)}


def _combined(task: SuperState, explorer: Explorer) -> dict[str, Any]:
    finds = merged(find for each in task.findings for find in _cited_by(each, explorer.shown))
    if not finds:
        return Answer().as_no_evidence(task.question)
    question = explorer.question(task.question, finds)
    if task.summary_only:
        words = task.max_words or DEFAULT_MAX_WORDS
        summary = summary_of(task.findings, question.weights, explorer.context, words)
        return {"title": title_for(task.question), "markdown": summary}
    finds = merged(_favoured(find, question.weights, explorer.shown) for find in finds)
    # Every finding is kept, and the judge only says what they leave open.
    judged = judge_question(explorer, task.question, finds)
    answer = Answer(finds, gaps=judged.gaps, partial_reasons=judged.partial_reasons)
    if not judged.finds and not judged.partial_reasons:
        answer.partial_reasons.append(
            "These passages cover the scopes, but none clearly answers the question."
        )
    scopes = [finding.scope for finding in task.findings]
    return write(
        question, answer, explorer.shown, task.max_words or DEFAULT_MAX_WORDS, scopes=scopes
    )


def _cited_by(finding: Finding, shown: Mapping[str, Passage]) -> Sequence[Find]:
    """The passages themselves, since a finding's own prose may be a model's."""
    cited = [fact_id for fact_id in cited_fact_ids(finding.markdown) if fact_id in shown]
    finds = [
        Find(fact_ids=run, strength=1 / (1 + rank / 2), section=finding.scope)
        for rank, run in enumerate(runs_of(cited, shown, across_gaps=True))
    ]
    # What two scopes cite goes to the one that it is about.
    scope = weigh_terms(terms_in(finding.scope))
    return [_favoured(find, scope, shown) for find in finds]


def _favoured(find: Find, weights: Weights, shown: Mapping[str, Passage]) -> Find:
    return weakened(find, (1 + coverage(weights, terms_of(find, shown))) / 2)


def _phase(state: Work) -> str:
    return str(state["task"]["phase"])


@cache
def _graph() -> CompiledStateGraph[Any, Any, Any, Any]:
    graph = StateGraph(Work, context_schema=Explorer)
    graph.add_node("plan", _plan).add_node("combine", _combine)
    graph.add_conditional_edges(START, _phase, ["plan", "combine"])
    return graph.add_edge("plan", END).add_edge("combine", END).compile()
