"""Workflows: plain async code over a `Flow`. They know no engine and name no agent."""
