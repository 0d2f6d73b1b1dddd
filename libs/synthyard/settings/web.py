"""Settings of the HTTP server."""

from __future__ import annotations

from synthyard.settings.section import Section


class WebSettings(Section):
    pass
