"""The tools through which an agent asks the job's sources."""

from __future__ import annotations

from langchain_core.tools import BaseTool

from synthyard.jobs.launch import Launch


async def source_tools(launch: Launch) -> list[BaseTool]:
    if launch.spec.sources:
        raise NotImplementedError("Source tools are not built yet.")
    return []
