"""For testing plugins and prompts without a paid model."""

from synthyard.testing.standin import Call, Fault, Reply, Request, StandIn

__all__ = ["Call", "Fault", "Reply", "Request", "StandIn"]
