"""Plan some searches, make them one a step, and list the facts found, those with figures first."""

import re
from collections.abc import Mapping
from typing import Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import tool
from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime

from synthyard.plugins import AgentContext

_FACT = re.compile(r"^\[(f\d+)\] (.+)$", re.MULTILINE)
_MOST_QUERIES = 4
_MOST_FACTS = 10


class Sheet(TypedDict):
    question: str
    exploration_budget: int
    queries: list[str]
    # Each fact's text by its id.
    facts: dict[str, str]
    markdown: str


@tool
def find_figures(text: str) -> list[str]:
    """The numbers in a text."""
    return re.findall(r"\d+(?:[.,]\d+)*", text)


async def plan(state: Sheet, runtime: Runtime[AgentContext]) -> dict[str, Any]:
    queries = [state["question"]]
    if model := runtime.context.model:
        reply = await model.ainvoke(f"Give three searches, one a line, for: {state['question']}")
        queries += filter(None, map(str.strip, reply.text.splitlines()))
    return {"queries": queries[: min(_MOST_QUERIES, state["exploration_budget"])]}


async def search(state: Sheet, runtime: Runtime[AgentContext]) -> dict[str, Any]:
    search_facts = next(each for each in runtime.context.tools if each.name == "search_facts")
    query, *later = state["queries"]
    found = dict(_FACT.findall(await search_facts.ainvoke({"query": query})))
    return {"queries": later, "facts": {**state["facts"], **found}}


def write(state: Sheet) -> dict[str, Any]:
    facts = sorted(state["facts"].items(), key=lambda fact: not find_figures.invoke(fact[1]))
    return {"markdown": "\n".join(f"- {text} [{id_}]" for id_, text in facts[:_MOST_FACTS])}


def next_step(state: Sheet) -> str:
    return "search" if state["queries"] else "write"


builder = StateGraph(Sheet, context_schema=AgentContext)
builder.add_node(plan).add_node(search).add_node(write).add_edge(START, "plan")
builder.add_conditional_edges("plan", next_step).add_conditional_edges("search", next_step)


async def write_sheet(
    context: AgentContext, state: Mapping[str, Any], recursion_limit: int
) -> dict[str, Any]:
    graph = builder.compile(checkpointer=context.checkpointer)
    config: RunnableConfig = {
        "configurable": {"thread_id": context.job_id},
        "recursion_limit": recursion_limit,
    }
    first = Sheet(
        question=state["question"],
        exploration_budget=state["exploration_budget"],
        queries=[],
        facts={},
        markdown="",
    )
    # None goes on from the checkpoint. An input would start over.
    has_begun = await context.checkpointer.aget_tuple(config) is not None
    sheet = await graph.ainvoke(
        None if has_begun else first, config, context=context, durability="sync"
    )
    return {"title": "Fact sheet", "markdown": sheet["markdown"], "no_evidence": not sheet["facts"]}
