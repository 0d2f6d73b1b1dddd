"""OpenCode."""

from __future__ import annotations

from typing import Any

from synthyard_cli_agents.programs import PATIENCE_SECONDS, TOOL_SERVER, Invocation, Setup

_SWITCHED_OFF = (
    "AUTOUPDATE",
    "CLAUDE_CODE",
    "DEFAULT_PLUGINS",
    "LSP_DOWNLOAD",
    "MODELS_FETCH",
    "PROJECT_CONFIG",
)


async def prepare(setup: Setup) -> Invocation:
    skills = await setup.place_skills(".agents/skills")
    _forestall_download(setup)
    # Under the vendor's own name, it knows the model's limits and features.
    provider = "local" if setup.vendor.wire.name == "chat" else setup.vendor.name
    server = {"type": "remote", "oauth": False, "timeout": PATIENCE_SECONDS * 1000}
    # The last rule that matches holds, and a tool that is denied outright is not offered.
    permission: dict[str, Any] = {"*": "deny", f"{TOOL_SERVER}_*": "allow"}
    if skills:
        permission["skill"] = permission["read"] = "allow"
        permission["external_directory"] = {"*": "deny", f"{skills}/*": "allow"}
    config = {
        "model": f"{provider}/{_model_name(setup)}",
        "enabled_providers": [provider],
        "provider": {provider: _provider(setup)},
        "mcp": {TOOL_SERVER: {**server, **setup.tool_server}},
        "permission": permission,
        "instructions": list(filter(None, [setup.prompt_file()])),
        "share": "disabled",
        "snapshot": False,
    }
    variables = {
        "OPENCODE_CONFIG": setup.write("opencode.json", config),
        **{f"OPENCODE_DISABLE_{name}": "1" for name in _SWITCHED_OFF},
    }
    # Without a title, it would pay a model for one.
    return Invocation(["run", "--pure", "--format", "json", "--title", "Research"], variables)


def _forestall_download(setup: Setup) -> None:
    """In a new home it would fetch its plugin kit at every launch, though it loads no plugin."""
    lock = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
    setup.write(".config/opencode/package-lock.json", lock)
    setup.write(".config/opencode/node_modules/.keep", "")


def _model_name(setup: Setup) -> str:
    """Its config expands `{file:…}`. The relay gives the vendor the true name."""
    return setup.vendor.model.replace("{", "").replace("}", "")


def _provider(setup: Setup) -> dict[str, Any]:
    options = {"baseURL": f"{setup.relay_url}/v1", "apiKey": setup.token, "timeout": False}
    client = {"npm": "@ai-sdk/openai-compatible"} if setup.vendor.wire.name == "chat" else {}
    return {
        **client,
        "options": {**options, "headerTimeout": False},
        "models": {_model_name(setup): {}},
    }
