"""Settings of the file readers."""

from __future__ import annotations

from synthyard.settings.section import Section


class ReadingSettings(Section):
    pass
