"""The model's real server. Its address and key stay in the worker."""

from __future__ import annotations

import asyncio
import json
import os
import ssl
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import urlsplit

import httpx

from synthyard.errors import CredentialFault
from synthyard.jobs.launch import Launch
from synthyard.models.faults import KEY_VARIABLES
from synthyard.models.names import setting_key, split_model
from synthyard_cli_agents.relay.wires import Chat, Json, Messages, OllamaChat, Responses, Wire

_OLLAMA_PORT = 11434
_OWN_HEADERS = {
    "accept-encoding",
    "authorization",
    "connection",
    "content-encoding",
    "content-length",
    "host",
    "keep-alive",
    "transfer-encoding",
    "x-api-key",
}


class VendorRefusal(Exception):
    """An error status, in the shape in which `diagnose` knows it from the vendors' clients."""

    def __init__(self, response: httpx.Response) -> None:
        super().__init__(response.text)
        self.response = response
        try:
            self.body = response.json()
        except ValueError:
            self.body = None


@dataclass
class Vendor:
    name: str
    # As the vendor knows it.
    model: str
    wire: Wire
    # It ends where the wire's path begins.
    url: str = field(repr=False)
    login: Mapping[str, str] = field(repr=False)
    # Whether the login is Claude Code's own token, which the agent must know to announce.
    is_subscription: bool = False

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        trust = await asyncio.to_thread(_trusted_certificates)
        async with httpx.AsyncClient(verify=trust, timeout=None) as self._client:
            yield

    async def send(self, body: Json, headers: Mapping[str, str], query: str) -> httpx.Response:
        passed = {name: value for name, value in headers.items() if name not in _OWN_HEADERS}
        response = await self._client.post(
            self.url + self.wire.path + (f"?{query}" if query else ""),
            content=json.dumps({**body, "model": self.model}).encode(),
            headers={**passed, **self.login},
        )
        if not response.is_success:
            raise VendorRefusal(response)
        return response


def find_vendor(launch: Launch) -> Vendor:
    """From the variables that the in-process agent's clients read."""
    vendor, model = split_model(str(launch.model))
    if vendor == "anthropic":
        return _anthropic(launch, model)
    if vendor == "ollama":
        return Vendor(vendor, model, OllamaChat(), _ollama_url(), _bearer("OLLAMA_API_KEY"))
    url = _first_set("OPENAI_API_BASE", "OPENAI_BASE_URL")
    # A server of one's own often needs no key.
    if not (login := _bearer("OPENAI_API_KEY")) and not url:
        raise _no_login(launch, KEY_VARIABLES[vendor])
    url = (url or "https://api.openai.com/v1").rstrip("/")
    return Vendor(vendor, model, _openai_wire(launch, url), url, login)


def _anthropic(launch: Launch, model: str) -> Vendor:
    root = _first_set("ANTHROPIC_API_URL", "ANTHROPIC_BASE_URL") or "https://api.anthropic.com"
    url = f"{root.rstrip('/')}/v1"
    key = _first_set("ANTHROPIC_API_KEY")
    if login := {"x-api-key": key} if key else _bearer("ANTHROPIC_AUTH_TOKEN"):
        return Vendor("anthropic", model, Messages(), url, login)
    if launch.provider_id != "claude-code":
        raise _no_login(launch, "ANTHROPIC_API_KEY")
    if login := _bearer("CLAUDE_CODE_OAUTH_TOKEN"):
        return Vendor("anthropic", model, Messages(), url, login, is_subscription=True)
    raise _no_login(
        launch, "ANTHROPIC_API_KEY, or CLAUDE_CODE_OAUTH_TOKEN from `claude setup-token`,"
    )


def _openai_wire(launch: Launch, url: str) -> Wire:
    """OpenAI's newer models call tools only through Responses, which few other servers have."""
    options = launch.settings.model_options
    own = options.get(setting_key(options, str(launch.model)) or "", {})
    chosen = {**options.get("openai", {}), **own}
    uses_responses = chosen.get("use_responses_api", urlsplit(url).hostname == "api.openai.com")
    return Responses() if uses_responses or launch.provider_id == "codex" else Chat()


def _ollama_url() -> str:
    host = _first_set("OLLAMA_HOST").rstrip("/") or "127.0.0.1"
    if "://" in host:
        return f"{host}/v1"
    has_port = host.rpartition(":")[2].isdigit() and ":" in host
    return f"http://{host}/v1" if has_port else f"http://{host}:{_OLLAMA_PORT}/v1"


def _no_login(launch: Launch, variables: str) -> CredentialFault:
    return CredentialFault(
        f"The login of {launch.provider_id} failed: there is no API key for {launch.model}.",
        f"Set {variables} where the worker runs. The agent runs in a scratch home, so a login "
        "saved in yours is not used.",
        model=str(launch.model),
    )


def _bearer(variable: str) -> dict[str, str]:
    return {"authorization": f"Bearer {key}"} if (key := _first_set(variable)) else {}


def _first_set(*variables: str) -> str:
    return next(filter(None, (os.environ.get(name, "").strip() for name in variables)), "")


@cache
def _trusted_certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()
