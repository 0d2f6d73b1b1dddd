"""The synthesizer: split the question, then search and write for one part at a time."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, ClassVar, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from pydantic import BaseModel

from synthyard.plugins import AgentContext
from synthyard_agents import (
    FollowUp,
    SynthesisState,
    escape_markdown,
    is_section,
    run_graph,
    split_scoped_question,
    tally_of,
    terms_in,
    title_for,
    whole_corpus_answer,
    within_words,
)
from synthyard_langgraph.guided import questions
from synthyard_langgraph.guided.choosing import Assignment, assignment
from synthyard_langgraph.guided.guide import Guide
from synthyard_langgraph.guided.questions import share_in

_DEFAULT_WORDS = 240
# The words that one passage is expected to give, and the most passages. A section must fill its
# words, and an answer must stay within them.
_FOR_AN_ANSWER, _FOR_A_SECTION = (60, 20), (35, 40)
# A section's other passages are quoted. On a CPU, a call for each would make a report take hours.
_WRITTEN_IN_A_SECTION = 2
_SEARCH_DEPTH = 6
# The share of the question's terms that its parts must keep, and of theirs that must be its own.
_FAITHFUL_SPLIT = 0.75
_UNSURE = "These passages are on the question's subject, but none clearly answers it."
_NOT_COUNTED = (
    "Only the best passages were read, so this is no full count or list. "
    "`synthyard table` asks every document."
)


class Written(TypedDict):
    question: str
    paragraphs: list[str]
    is_sure: bool


class Research(TypedDict, total=False):
    question: str
    # For a super job's child, whose `question` is its scope.
    wider_question: str | None
    start_nodes: list[str]
    # How many passages a broad question is answered from.
    passages: int
    # Whether it is a section of a long report, which should fill its words.
    is_section: bool
    parts: list[str]
    # The parts still to search for, and the requests still to make for the last one searched.
    unsearched: list[str]
    assignments: list[Assignment]
    written: Annotated[list[Written], operator.add]
    nearest: Annotated[list[str], operator.add]
    gaps: list[str]
    partial_reasons: list[str]


class GuidedSynthesizer:
    state_model: ClassVar[type[BaseModel]] = SynthesisState

    def __init__(self, context: AgentContext, *, model_id: str | None = None) -> None:
        self._context = context

    async def run(self, state: SynthesisState, *, recursion_limit: int) -> Mapping[str, Any]:
        question, wider_question = split_scoped_question(state.question)
        if not wider_question:
            follow_up = FollowUp.of(self._context, state)
            question = follow_up.question
            if output := await follow_up.field_answer(self._context):
                return output
            if output := await whole_corpus_answer(self._context, question, state.max_words):
                return output
        words = state.max_words or _DEFAULT_WORDS
        words_each, most = _FOR_A_SECTION if is_section(state.question) else _FOR_AN_ANSWER
        first = Research(
            question=question,
            wider_question=wider_question,
            # A child has its scope to start from.
            start_nodes=[] if wider_question else list(dict.fromkeys(state.start_nodes)),
            passages=min(max(words // words_each, 1), most),
            is_section=is_section(state.question),
            gaps=[],
            partial_reasons=[],
        )
        guide = Guide.of(self._context)
        last = await run_graph(
            _graph(), self._context, first, recursion_limit=recursion_limit, context=guide
        )
        return _output(last, state.max_words)


async def _split(state: Research, runtime: Runtime[Guide]) -> Research:
    question = state["question"]
    parts = questions.questions_in(question)
    if len(parts) > 1:
        # "When did it open?" can't be searched for alone, so the model names its subject.
        needs_model = any(map(questions.leans_on_another, parts[1:]))
    else:
        needs_model, parts = questions.is_compound(question), [question]
    if needs_model and _is_faithful(split := await runtime.context.asker.split(question), question):
        parts = split
    parts, left_out = parts[: questions.MOST_PARTS], parts[questions.MOST_PARTS :]
    gaps = [f"This was not searched for: {part}" for part in left_out]
    return Research(parts=parts, unsearched=parts, gaps=gaps, partial_reasons=gaps[:1])


def _is_faithful(parts: list[str], question: str) -> bool:
    joined = " ".join(parts)
    shares = share_in(question, terms_in(joined)), share_in(joined, terms_in(question))
    return len(parts) > 1 and min(shares) >= _FAITHFUL_SPLIT


async def _search(state: Research, runtime: Runtime[Guide]) -> Research:
    finder, (part, *later) = runtime.context.finder, state["unsearched"]
    most = max(state["passages"] // len(state["parts"]), 1)
    finds = await finder.search(_query(part, state), max(_SEARCH_DEPTH, 2 * most))
    finds = await finder.ranked(part, finds)
    chooser = runtime.context.chooser
    if state["is_section"]:
        assignments = await chooser.for_section(state["wider_question"] or part, part, finds, most)
    else:
        assignments = await chooser.assignments(part, finds, most)
    # The user asked for the start nodes, so their facts are not judged.
    for node in state["start_nodes"]:
        about = await finder.ranked(part, await finder.read_node(node, part))
        assignments += [assignment(part, [find], is_sure=bool(assignments)) for find in about[:1]]
    return Research(
        unsearched=later,
        start_nodes=[],
        assignments=assignments,
        nearest=[find["fact_ids"][0] for find in finds],
        gaps=[*state["gaps"], *finder.gaps],
        partial_reasons=[*state["partial_reasons"], *finder.partial_reasons],
    )


def _query(part: str, state: Research) -> str:
    """A scope such as "costs", or a part such as "Why was it closed?", needs its subject."""
    if len(state["parts"]) > 1 and questions.leans_on_another(part):
        return f"{part} {state['parts'][0]}"
    wider = state["wider_question"]
    return f"{part}: {wider}" if wider and not questions.questions_in(part) else part


async def _write(state: Research, runtime: Runtime[Guide]) -> Research:
    task, *later = state["assignments"]
    writer = runtime.context.writer
    is_led = state["is_section"] and len(state["written"]) >= _WRITTEN_IN_A_SECTION
    paragraphs = await (writer.quotes if is_led else writer.paragraphs)(task)
    if paragraphs and state["is_section"]:
        paragraphs.insert(0, writer.heading(task))
    written = Written(question=task["question"], paragraphs=paragraphs, is_sure=task["is_sure"])
    return Research(assignments=later, written=[written] if paragraphs else [])


def _output(state: Mapping[str, Any], max_words: int | None) -> dict[str, Any]:
    gaps, reasons, parts = list(state["gaps"]), list(state["partial_reasons"]), state["parts"]
    blocks: list[str] = []
    for part in parts:
        own = [each for each in state["written"] if each["question"] == part]
        if len(parts) > 1 and own:
            blocks.append(f"## {escape_markdown(' '.join(part.split()))}")
        elif len(parts) > 1:
            gaps.append(f"No passage was found that answers this: {part}")
        if own and not any(each["is_sure"] for each in own):
            reasons.append(_UNSURE)
        if own and _is_incomplete(part, " ".join(own[0]["paragraphs"])):
            reasons.append(_NOT_COUNTED)
        blocks += dict.fromkeys(paragraph for each in own for paragraph in each["paragraphs"])
    return {
        "title": title_for(state["question"]),
        "markdown": within_words("\n\n".join(blocks), max_words),
        "gaps": gaps,
        "partial_reasons": reasons,
        "no_evidence": not blocks,
        "nearest": state["nearest"],
    }


def _is_incomplete(question: str, answer: str) -> bool:
    """Whether it asks to count or list things across documents, and no passage gave the count."""
    tally = tally_of(question)
    if not (tally and tally.spans_documents):
        return False
    return not tally.is_stated_by(answer)


def _next_step(state: Research) -> str:
    return "write" if state["assignments"] else "search" if state["unsearched"] else END


@cache
def _graph() -> CompiledStateGraph[Any, Any, Any, Any]:
    graph = StateGraph(Research, context_schema=Guide)
    graph.add_node("split", _split).add_node("search", _search).add_node("write", _write)
    for step in ("search", "write"):
        graph.add_conditional_edges(step, _next_step, ["search", "write", END])
    return graph.add_edge(START, "split").add_edge("split", "search").compile()
