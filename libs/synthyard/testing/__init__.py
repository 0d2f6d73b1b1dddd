"""For testing plugins and prompts without a paid model."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from synthyard.testing.standin import Call, Fault, Reply, Request, StandIn

if TYPE_CHECKING:
    from synthyard.testing.conformance import ProviderConformance
    from synthyard.testing.yard import Yard

__all__ = ["Call", "Fault", "ProviderConformance", "Reply", "Request", "StandIn", "Yard"]

# Imported on first use, so that the stand-in starts quickly as a process of its own.
_HOMES = {"ProviderConformance": "conformance", "Yard": "yard"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
