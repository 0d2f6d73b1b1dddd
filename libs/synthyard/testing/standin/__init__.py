"""A local server that speaks the model vendors' APIs, and refuses what they refuse."""

from synthyard.testing.standin.exchange import Call, Fault, Reply, Request, Script, Turn
from synthyard.testing.standin.scripts import researcher
from synthyard.testing.standin.server import StandIn

__all__ = ["Call", "Fault", "Reply", "Request", "Script", "StandIn", "Turn", "researcher"]
