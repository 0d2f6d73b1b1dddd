"""Settings of system prompts."""

from __future__ import annotations

from synthyard.settings.section import Section


class PromptSettings(Section):
    pass
