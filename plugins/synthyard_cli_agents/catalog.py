"""The agents that can be run, and what each can be asked for."""

from __future__ import annotations

from typing import NamedTuple


class Program(NamedTuple):
    command: str
    package: str
    # The version that the tests run.
    version: str
    # Those whose API both the agent and the relay speak.
    vendors: tuple[str, ...]
    # The module in `programs` that sets it up.
    module: str


_ANY = ("anthropic", "openai", "ollama")

PROGRAMS = {
    "claude-code": Program(
        "claude", "@anthropic-ai/claude-code", "2.1.358", ("anthropic",), "claude_code"
    ),
    "codex": Program("codex", "@openai/codex", "0.177.3", ("openai",), "codex"),
    "opencode": Program("opencode", "opencode-ai", "1.19.5", _ANY, "opencode"),
    "pi": Program("pi", "@earendil-works/pi-coding-agent", "1.10.0", _ANY, "pi"),
}
