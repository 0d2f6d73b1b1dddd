"""Settings of sources beyond the corpus."""

from __future__ import annotations

from synthyard.settings.section import Section


class SourceSettings(Section):
    pass
