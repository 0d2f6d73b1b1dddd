"""Settings of corpora and search."""

from __future__ import annotations

from synthyard.settings.section import Section


class CorpusSettings(Section):
    pass
