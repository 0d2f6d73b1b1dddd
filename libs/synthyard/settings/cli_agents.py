"""Settings of command-line agents and skills."""

from __future__ import annotations

from synthyard.settings.section import Section


class CliAgentSettings(Section):
    pass
