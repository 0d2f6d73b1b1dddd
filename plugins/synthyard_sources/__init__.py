"""The sources that ship with Synthyard: a LangChain retriever, an MCP server and web search."""

from __future__ import annotations

from collections.abc import Sequence

from synthyard.plugins.contract import Plugin
from synthyard.plugins.sources import SourceContribution

__all__ = ["SourcesPlugin"]


class SourcesPlugin(Plugin):
    plugin_id = "sources"

    def sources(self) -> Sequence[SourceContribution]:
        return ()
