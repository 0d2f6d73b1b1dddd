"""The providers `claude-code`, `codex`, `opencode` and `pi`."""

from __future__ import annotations

from synthyard.plugins.contract import Plugin


class CliAgentsPlugin(Plugin):
    plugin_id = "cli-agents"
