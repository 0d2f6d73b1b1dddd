"""The tools through which an agent asks the job's sources."""

from __future__ import annotations

import asyncio
import hashlib
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from langchain_core.tools import BaseTool, StructuredTool

from synthyard.jobs.evidence import Passage
from synthyard.jobs.launch import Launch
from synthyard.plugins.sources import SourceTool

if TYPE_CHECKING:
    from synthyard_agents.job_sources import Answer, JobSources

# The vendors allow 64 characters, and command-line agents add a prefix of their own.
_MAX_NAME_LENGTH = 47
_MAX_DESCRIPTION_LENGTH = 1000
_QUERY = {
    "type": "object",
    "properties": {"query": {"type": "string", "description": "What to look for, in words."}},
    "required": ["query"],
}


async def source_tools(launch: Launch) -> list[BaseTool]:
    """For each source, its own tools or else one search."""
    if not launch.spec.sources:
        return []
    from synthyard_agents.job_sources import JobSources

    sources = await JobSources.of(launch)
    names = list(dict.fromkeys(launch.spec.sources))
    listings = await asyncio.gather(*(sources.tools(name) for name in names))
    tools: list[BaseTool] = []
    for name, listing in zip(names, listings, strict=True):
        own = [_own_tool(launch, sources, name, tool) for tool in listing]
        tools += own or [_search_tool(launch, sources, name)]
    return tools


def tool_name(source: str, tool: str = "search") -> str:
    """A name that every vendor takes, and that none of the corpus's tools has."""
    wanted = f"source_{source}_{tool}"
    if len(wanted) <= _MAX_NAME_LENGTH and re.fullmatch(r"[\w-]+", wanted, re.ASCII):
        return wanted
    mark = hashlib.sha256(wanted.encode()).hexdigest()[:4]
    safe = re.sub(r"[^\w-]", "_", wanted, flags=re.ASCII)
    return f"{safe[: _MAX_NAME_LENGTH - len(mark) - 1]}_{mark}"


def _search_tool(launch: Launch, sources: JobSources, name: str) -> BaseTool:
    async def search(**arguments: Any) -> str:
        query = arguments.get("query")
        if not isinstance(query, str) or not query.strip():
            return "Give `query`: what to look for, in words."
        return _as_text(await sources.search(name, query), launch.evidence.shown)

    description = _describe(launch, name, "Search it for facts to cite.")
    return StructuredTool(
        name=tool_name(name), description=description, args_schema=_QUERY, coroutine=search
    )


def _own_tool(launch: Launch, sources: JobSources, name: str, tool: SourceTool) -> BaseTool:
    async def call(**arguments: Any) -> str:
        return _as_text(await sources.call(name, tool.name, arguments), launch.evidence.shown)

    return StructuredTool(
        name=tool_name(name, tool.name),
        description=_describe(launch, name, tool.description),
        args_schema={"type": "object", "properties": {}, **tool.parameters},
        coroutine=call,
    )


def _describe(launch: Launch, name: str, use: str) -> str:
    table = launch.settings.sources.get(name)
    about = f": {table.description.rstrip('.')}" if table and table.description else ""
    return f'The source "{name}", outside the corpus{about}. {use}'[:_MAX_DESCRIPTION_LENGTH]


def _as_text(answer: Answer, shown: Mapping[str, Passage]) -> str:
    if answer.failure:
        return f"The source failed: {answer.failure}. Go on with what else you have."
    lines = []
    for runs in answer.results:
        fact_ids = [fact_id for run in runs for fact_id in run]
        first = shown[fact_ids[0]]
        lines.append(f"From {first.title} <{first.uri}>:")
        lines += [f"[{fact_id}] {shown[fact_id].quote}" for fact_id in fact_ids]
    lines += [f"Not read in full: {page}." for page in answer.unread]
    # One a line, so that a page can't pass its text off as another fact.
    return "\n".join(" ".join(line.split()) for line in lines) or "The source found nothing."
