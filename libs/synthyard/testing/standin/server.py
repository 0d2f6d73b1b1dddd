"""The stand-in itself: it checks a request, asks the script, and answers as the vendor would."""

from __future__ import annotations

import json
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from http import HTTPStatus
from typing import Self

from synthyard.testing.standin.anthropic import Anthropic
from synthyard.testing.standin.anthropic_cache import PromptCache
from synthyard.testing.standin.dialect import Dialect, Refused, count_tokens
from synthyard.testing.standin.exchange import Call, Fault, Reply, Request, Script
from synthyard.testing.standin.gemini import Gemini
from synthyard.testing.standin.ollama import Ollama
from synthyard.testing.standin.openai_chat import OpenAIChat
from synthyard.testing.standin.openai_responses import OpenAIResponses
from synthyard.testing.standin.scripts import researcher
from synthyard.testing.standin.transport import Listener, Response

_CUT_REPLY = Reply("This reply is long enough to be cut off in the middle of a sentence. " * 4)
_STATUS_PHRASES = {status.value: status.phrase for status in HTTPStatus} | {529: "Overloaded"}


class StandIn:
    """Serves Anthropic's, OpenAI's, Gemini's and Ollama's APIs on one port, within a `with`.

    Put `environment` into the environment of whatever calls a model. What is queued is given
    first, then the script answers. `script` and `key` may be changed while it runs.
    """

    def __init__(
        self,
        script: Script | None = None,
        *,
        host: str = "127.0.0.1",
        port: int = 0,
        key: str = "stand-in-key",
        models: Collection[str] | None = None,
        context_window: int = 1_000_000,
        cache_minimum: int = 1024,
        on_request: Callable[[Request], None] | None = None,
    ) -> None:
        """`models` are the only names it knows, if given. `on_request` replaces `requests`."""
        self.script = script or researcher()
        self.key = key
        self.context_window = context_window
        # Every request for a reply, refused ones too, from the moment that it is read.
        self.requests: list[Request] = []
        self._on_request = on_request or self.requests.append
        self._address = (host, port)
        self._models = models
        self._queued: deque[Reply | Fault] = deque()
        self._script_errors: list[Exception] = []
        self._dialects = (
            Anthropic(PromptCache(cache_minimum)),
            OpenAIChat(),
            OpenAIResponses(),
            Gemini(),
            Ollama(),
        )

    def __enter__(self) -> Self:
        self._listener = Listener(self._address, self._answer)
        self._address = (self._address[0], self._listener.server_address[1])
        serve = self._listener.serve_forever
        threading.Thread(target=serve, args=(0.02,), name="stand-in", daemon=True).start()
        return self

    def __exit__(self, *raised: object) -> None:
        self._listener.shutdown()
        self._listener.server_close()
        if self._script_errors:
            raise self._script_errors[0]

    @property
    def url(self) -> str:
        return "http://{}:{}".format(*self._address)

    @property
    def environment(self) -> dict[str, str]:
        return {
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_URL": self.url,
            "ANTHROPIC_API_KEY": self.key,
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_BASE": f"{self.url}/v1",
            "OPENAI_API_KEY": self.key,
            "GOOGLE_GEMINI_BASE_URL": self.url,
            "GOOGLE_API_KEY": self.key,
            "OLLAMA_HOST": self.url,
        }

    def queue(self, *answers: Reply | Fault) -> None:
        """Give these to the next valid requests, one each."""
        self._queued.extend(answers)

    def _answer(self, method: str, path: str, headers: Mapping[str, str], body: bytes) -> Response:
        dialect = next((found for found in self._dialects if found.path.search(path)), None)
        if dialect is None or method != "POST":
            return self._answer_aside(path, body)
        request = Request(api=dialect.api, body={}, headers=headers)
        try:
            self._admit(dialect, request, path, body)
            return self._respond(dialect, request)
        except Refused as refusal:
            request.status, request.error = refusal.status, refusal.message
            return _error(dialect, refusal)

    def _answer_aside(self, path: str, body: bytes) -> Response:
        """What command-line agents ask besides replies."""
        if path.endswith("/count_tokens"):
            return Response(200, [json.dumps({"input_tokens": len(body) // 4})])
        if path.endswith("/models"):
            listed = [{"id": name, "object": "model"} for name in self._models or ()]
            return Response(200, [json.dumps({"object": "list", "data": listed, "models": []})])
        return _error(self._dialects[0], Refused("Not found", 404))

    def _admit(self, dialect: Dialect, request: Request, path: str, body: bytes) -> None:
        try:
            request.body = json.loads(body)
            dialect.authenticate(request.headers, self.key)
            dialect.read(request, path)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise Refused(f"The request is malformed: {error!r}") from None
        finally:
            self._on_request(request)
        if self._models is not None and request.model not in self._models:
            raise dialect.unknown_model(request.model)
        # No token is shorter than a byte, so most requests need no count.
        tokens = dialect.input_tokens(request) if len(body) > self.context_window else 0
        if tokens > self.context_window:
            raise dialect.overflow(tokens, self.context_window)

    def _respond(self, dialect: Dialect, request: Request) -> Response:
        answer = self._next_answer(request)
        if isinstance(answer, Reply):
            return _reply(dialect, request, answer)
        if answer.kind == "cut":
            return replace(_reply(dialect, request, _CUT_REPLY), delivery="half")
        if answer.kind == "stall":
            return Response(200, [], delivery="never")
        if answer.kind == "overflow":
            tokens = dialect.input_tokens(request)
            raise dialect.overflow(tokens, tokens * 3 // 4)
        if answer.kind == "no_credit":
            raise dialect.no_credit()
        message = answer.message or _STATUS_PHRASES.get(answer.kind, "Error")
        raise Refused(message, answer.kind, retry_after=answer.retry_after)

    def _next_answer(self, request: Request) -> Reply | Fault:
        try:
            return self._queued.popleft()
        except IndexError:
            pass
        try:
            return self.script(request)
        except Exception as error:
            self._script_errors.append(error)
            raise Refused(f"The stand-in's script failed: {error!r}") from None


def _reply(dialect: Dialect, request: Request, scripted: Reply) -> Response:
    reply, output_tokens = _within_limit(scripted, request.max_output_tokens)
    usage = replace(dialect.bill_input(request), output_tokens=output_tokens)
    request.status, request.reply, request.usage = 200, reply, usage
    if reply.delay:
        time.sleep(reply.delay)
    if not request.stream:
        return Response(200, [json.dumps(dialect.whole(request, reply, usage))])
    parts = list(dialect.streamed(request, reply, usage))
    return Response(200, parts, dialect.stream_type, is_stream=True)


def _within_limit(reply: Reply, limit: int | None) -> tuple[Reply, int]:
    calls = [replace(call, id=call.id or uuid.uuid4().hex[:24]) for call in reply.calls]
    written = reply.thinking + reply.text + "".join(c.name + c.arguments_text for c in calls)
    tokens = count_tokens(written) if reply.output_tokens is None else reply.output_tokens
    if limit is None or tokens <= limit:
        return replace(reply, calls=calls), tokens

    def cut(text: str) -> str:
        return text[: len(text) * limit // tokens]

    calls = [Call(call.name, cut(call.arguments_text), call.id) for call in calls]
    return replace(reply, text=cut(reply.text), calls=calls, ending="truncated"), limit


def _error(dialect: Dialect, refusal: Refused) -> Response:
    # Gemini says how long to wait in the body instead.
    has_header = refusal.retry_after is not None and not isinstance(dialect, Gemini)
    headers = {"retry-after": f"{refusal.retry_after:g}"} if has_header else {}
    return Response(refusal.status, [json.dumps(dialect.error_body(refusal))], headers=headers)
