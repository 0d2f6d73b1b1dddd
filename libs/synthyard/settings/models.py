"""Settings of model calls."""

from __future__ import annotations

from synthyard.settings.section import Section


class ModelSettings(Section):
    pass
