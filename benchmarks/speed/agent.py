"""The one agent that every contender runs. The stand-in has it search, and then finish."""

import operator
from contextvars import ContextVar
from functools import cache
from typing import Annotated, TypedDict

from langchain_core.messages import convert_to_messages
from langchain_core.tools import tool
from langgraph.graph import END, START, StateGraph

MODEL = "anthropic:claude-sonnet-4-5"
QUESTION = "Why did the pump stall?"
SYSTEM_PROMPT = "Search, then write a short answer that cites each fact."
FACT = "The pump stalled in week 12 because dirty water had clogged its filter."
RECURSION_LIMIT = 500

# Synthyard's provider puts its own model here. The others call the vendor's client directly.
bound_model = ContextVar("bound_model", default=None)


@tool
async def search_facts(query: str) -> str:
    """Find facts."""
    return f"[f1] {FACT}"


@tool
async def finish_synthesis(title: str, markdown: str) -> str:
    """Hand in the document."""
    return "Accepted."


TOOLS = [search_facts, finish_synthesis]


class State(TypedDict):
    # Plain mappings, which every contender can store as they are.
    messages: Annotated[list[dict], operator.add]


@cache
def plain_model():
    from langchain.chat_models import init_chat_model

    return init_chat_model(MODEL, max_tokens=4096).bind_tools(TOOLS)


async def think(state: State) -> dict:
    messages = convert_to_messages([("system", SYSTEM_PROMPT), *state["messages"]])
    reply = await (bound_model.get() or plain_model()).ainvoke(messages)
    return {"messages": [{"role": "ai", "content": reply.text, "tool_calls": reply.tool_calls}]}


async def act(state: State) -> dict:
    (call,) = state["messages"][-1]["tool_calls"]
    found = await search_facts.ainvoke(call["args"])
    return {"messages": [{"role": "tool", "content": found, "tool_call_id": call["id"]}]}


async def after_thinking(state: State) -> str:
    (call,) = state["messages"][-1]["tool_calls"]
    return END if call["name"] == finish_synthesis.name else "act"


def build_graph(wrap=lambda node: node, metadata=None):
    graph = StateGraph(State)
    graph.add_node("think", wrap(think), metadata=metadata)
    graph.add_node("act", wrap(act), metadata=metadata)
    graph.add_edge(START, "think")
    graph.add_conditional_edges("think", after_thinking)
    graph.add_edge("act", "think")
    return graph


def first_state():
    return {"messages": [{"role": "user", "content": f"Question: {QUESTION}"}]}


def document_in(state):
    return state["messages"][-1]["tool_calls"][0]["args"]
