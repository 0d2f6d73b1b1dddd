"""The super synthesizer: plan scopes from a survey, and later put a summary above the findings."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import zip_longest
from typing import Any, ClassVar, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from pydantic import BaseModel

from synthyard.plugins import AgentContext
from synthyard_agents import (
    FEWEST_SCOPES,
    Finding,
    Passage,
    SuperState,
    cited_fact_ids,
    count_words,
    joined_findings,
    run_graph,
    stand_alone,
    terms_in,
    title_for,
)
from synthyard_langgraph.guided.asking import TEXT_BYTES, fitting
from synthyard_langgraph.guided.finding import Find
from synthyard_langgraph.guided.guide import Guide
from synthyard_langgraph.guided.questions import questions_in, share_in
from synthyard_langgraph.guided.writing import cited

_SURVEY_DEPTH, _SURVEYED = 30, 10
_FACTS_SURVEYED, _FACTS_SUMMARISED = 2, 2
# A scope with fewer of its terms in the survey or the question is about something else.
_ON_SUBJECT = 0.6
# The part of a word limit that the summary may take.
_SUMMARY_PART = 1 / 3


class Work(TypedDict, total=False):
    # The `SuperState`, as JSON.
    task: dict[str, Any]
    output: dict[str, Any]


class GuidedSuperSynthesizer:
    state_model: ClassVar[type[BaseModel]] = SuperState

    def __init__(self, context: AgentContext, *, model_id: str | None = None) -> None:
        self._context = context

    async def run(self, state: SuperState, *, recursion_limit: int) -> Mapping[str, Any]:
        first, guide = Work(task=state.model_dump(mode="json")), Guide.of(self._context)
        last = await run_graph(
            _graph(), self._context, first, recursion_limit=recursion_limit, context=guide
        )
        return {"title": title_for(state.question), **last["output"]}


async def _plan(state: Work, runtime: Runtime[Guide]) -> Work:
    """With too few scopes in the list, the workflow adds one for each document that was found."""
    task, guide = SuperState.model_validate(state["task"]), runtime.context
    question = stand_alone(task.question, task.earlier, guide.finder.shown)
    if task.is_outline and len(questions_in(question)) < 2:
        # A small model's outline is a few long questions on one detail, so the workflow makes it.
        return Work(output={"markdown": ""})
    finds = await guide.finder.search(question, _SURVEY_DEPTH)
    if not finds:
        return Work(output={"markdown": "", "no_evidence": True})
    count = task.scope_count or FEWEST_SCOPES
    scopes = questions_in(question)
    if len(scopes) < count:
        surveyed = _by_turns(finds, guide.finder.shown)[:_SURVEYED]
        survey = guide.finder.text_of(find["fact_ids"][:_FACTS_SURVEYED] for find in surveyed)
        known = terms_in(survey) | terms_in(question)
        proposed = await guide.asker.plan(survey, question, count)
        on_subject = [each for each in proposed if share_in(each, known) >= _ON_SUBJECT]
        scopes = [*(scopes if len(scopes) > 1 else ()), *on_subject]
    markdown = "\n".join(f"- {scope}" for scope in scopes)
    return Work(output={"markdown": markdown, "gaps": guide.finder.gaps, "question": question})


def _by_turns(finds: Sequence[Find], shown: Mapping[str, Passage]) -> list[Find]:
    """Each document's best comes first, or one long document would set every scope."""
    by_document: dict[str, list[Find]] = {}
    for find in finds:
        by_document.setdefault(shown[find["fact_ids"][0]].document_id, []).append(find)
    return [find for turn in zip_longest(*by_document.values()) for find in turn if find]


async def _combine(state: Work, runtime: Runtime[Guide]) -> Work:
    """The findings are checked already, and a small model would lose much in rewriting them."""
    task = SuperState.model_validate(state["task"])
    if task.summary_only:
        # A small model sums up only the first section, so the workflow quotes from each.
        return Work(output={"markdown": ""})
    findings = _without_repeats(task.findings)
    summary = await _summary(task, findings, runtime.context) if len(findings) > 1 else ""
    words = task.max_words and task.max_words - count_words(summary)
    return Work(output={"markdown": f"{summary}\n\n{joined_findings(findings, words)}".strip()})


async def _summary(state: SuperState, findings: Sequence[Finding], guide: Guide) -> str:
    """Written from the sources' own words, so that no error of a child is copied."""
    finder = guide.finder
    leading = (cited_fact_ids(finding.markdown)[:_FACTS_SUMMARISED] for finding in findings)
    fact_ids = list(dict.fromkeys(each for ids in leading for each in ids if each in finder.shown))
    fact_ids = fact_ids[: fitting([finder.text_of([[each]]) for each in fact_ids], TEXT_BYTES)]
    if not fact_ids:
        return ""
    text = finder.text_of(find["fact_ids"] for find in finder.by_document(fact_ids))
    passed, _ = await guide.writer.checked(
        await guide.asker.explain(text, state.question), fact_ids
    )
    summary = " ".join(cited(sentence, sources) for sentence, sources in passed.items())
    fits = not state.max_words or count_words(summary) <= state.max_words * _SUMMARY_PART
    return summary if fits else ""


def _without_repeats(findings: Sequence[Finding]) -> list[Finding]:
    """A cited paragraph that two scopes arrived at stands under the first."""
    seen: set[str] = set()
    kept = []
    for finding in findings:
        blocks = [block for block in finding.markdown.strip().split("\n\n") if block not in seen]
        seen.update(block for block in blocks if cited_fact_ids(block))
        if blocks:
            kept.append(finding.model_copy(update={"markdown": "\n\n".join(blocks)}))
    return kept


@cache
def _graph() -> CompiledStateGraph[Any, Any, Any, Any]:
    graph = StateGraph(Work, context_schema=Guide)
    graph.add_node("plan", _plan).add_node("combine", _combine)
    graph.add_conditional_edges(START, lambda work: work["task"]["phase"], ["plan", "combine"])
    return graph.compile()
