"""Settings of the citation check."""

from __future__ import annotations

from synthyard.settings.section import Section


class CheckSettings(Section):
    pass
