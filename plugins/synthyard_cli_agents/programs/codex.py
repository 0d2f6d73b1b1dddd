"""Codex."""

from __future__ import annotations

import json
from typing import Any

from synthyard_cli_agents.programs import PATIENCE_SECONDS, TOOL_SERVER, Invocation, Setup

_TOKEN_VARIABLE = "RELAY_TOKEN"
_FEATURES_OFF = (
    "apps browser_use computer_use daemon_auto_start enable_request_compression goals hooks"
    " image_generation multi_agent plugins shell_snapshot sleep_tool tool_suggest view_image"
    " unbounded_connection_retries"
)


async def prepare(setup: Setup) -> Invocation:
    skills = await setup.place_skills(".agents/skills")
    config: dict[str, Any] = {
        "model": setup.vendor.model,
        "model_provider": "relay",
        "approval_policy": "never",
        "sandbox_mode": "read-only",
        "web_search": "disabled",
        "project_doc_max_bytes": 0,
        "check_for_update_on_startup": False,
        "analytics": {"enabled": False},
        "skills": {"bundled": {"enabled": False}},
        "features": {**dict.fromkeys(_FEATURES_OFF.split(), False), "shell_tool": bool(skills)},
        "model_providers": {"relay": _relay(setup)},
        "mcp_servers": {TOOL_SERVER: _tool_server(setup)},
    }
    if setup.system_prompt:
        config["developer_instructions"] = setup.system_prompt
    lines = [f"{name} = {_toml(value)}\n" for name, value in config.items()]
    setup.write(".codex/config.toml", "".join(lines))
    arguments = ["exec", "--json", "--ephemeral", "--skip-git-repo-check", "-"]
    return Invocation(arguments, {_TOKEN_VARIABLE: setup.token})


def _relay(setup: Setup) -> dict[str, Any]:
    return {
        "name": "relay",
        "base_url": f"{setup.relay_url}/v1",
        "env_key": _TOKEN_VARIABLE,
        "wire_api": "responses",
        "request_max_retries": 1,
        "stream_max_retries": 1,
        "stream_idle_timeout_ms": PATIENCE_SECONDS * 1000,
    }


def _tool_server(setup: Setup) -> dict[str, Any]:
    return {
        "url": setup.tools_url,
        "bearer_token_env_var": _TOKEN_VARIABLE,
        "required": True,
        "default_tools_approval_mode": "approve",
        "omit_tools_from": ["deferred", "code_mode"],
        "startup_timeout_sec": 120,
        "tool_timeout_sec": PATIENCE_SECONDS,
    }


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name} = {_toml(inner)}" for name, inner in value.items()) + "}"
    # JSON's values are TOML's too, but TOML takes neither a bare DEL nor escaped surrogates.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
