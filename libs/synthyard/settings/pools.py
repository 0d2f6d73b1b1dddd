"""Settings of worker pools."""

from __future__ import annotations

from pydantic import Field

from synthyard.durations import Seconds
from synthyard.settings.section import Section


class PoolSettings(Section):
    slots: int = Field(default=32, ge=1)
    drain_deadline: Seconds = 25.0
