"""Pi."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from synthyard_cli_agents.programs import PATIENCE_SECONDS, TOOL_SERVER, Invocation, Setup

_SETTINGS = {"httpIdleTimeoutMs": 0, "retry": {"maxRetries": 1}}
_READ_GUARD = Path(__file__).with_name("pi_read_guard.js")


async def prepare(setup: Setup) -> Invocation:
    skills = await setup.place_skills(".agents/skills")
    # Under the vendor's own name, it knows the model's limits and features.
    provider = "local" if setup.vendor.wire.name == "chat" else setup.vendor.name
    server = {**setup.tool_server, "exposure": "direct", "timeout": PATIENCE_SECONDS}
    setup.write(".pi/agent/mcp.json", {"mcpServers": {TOOL_SERVER: server}})
    setup.write(".pi/agent/models.json", {"providers": {provider: _provider(setup)}})
    setup.write(".pi/agent/settings.json", _SETTINGS)
    arguments = [
        *("--print", "--mode", "json", "--no-session", "--offline"),
        *("--no-approve", "--no-context-files", "--no-prompt-templates", "--no-themes"),
        *("--provider", provider, "--model", setup.vendor.model),
        # It opens a skill with its tool for reading files.
        *("--tools", f"mcp__{TOOL_SERVER}__*" + (",read" if skills else "")),
    ]
    if skills:
        arguments += ["--extension", setup.write("guard.js", _READ_GUARD.read_text("utf-8"))]
    if prompt := setup.prompt_file():
        arguments += ["--append-system-prompt", prompt]
    return Invocation(arguments)


def _provider(setup: Setup) -> dict[str, Any]:
    wire = setup.vendor.wire.name
    url = setup.relay_url if wire == "messages" else f"{setup.relay_url}/v1"
    provider: dict[str, Any] = {"baseUrl": url, "apiKey": setup.token}
    if wire == "chat":
        provider |= {"api": "openai-completions", "models": [{"id": setup.vendor.model}]}
    return provider
