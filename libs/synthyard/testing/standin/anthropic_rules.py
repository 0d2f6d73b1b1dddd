"""What Anthropic's Messages API refuses."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import takewhile

from synthyard.testing.standin.anthropic_cache import as_blocks, blocks_of, marks_in, plain
from synthyard.testing.standin.dialect import compact, refuse_unknown, require, sign
from synthyard.testing.standin.exchange import Json

FIELDS = (
    "cache_control container inference_geo max_tokens messages metadata model output_config"
    " service_tier stop_sequences stream system temperature thinking tool_choice tools top_k top_p"
)
# The end of the id of a call whose reply began with thinking.
AFTER_THINKING = "_t"

_MOST_BREAKPOINTS = 4
_LEAST_THINKING = 1024
_EXTRA = "{}: Extra inputs are not permitted"
_BLOCK_FIELDS = {
    "text": "type text cache_control citations",
    "thinking": "type thinking signature",
    "tool_use": "type id name input cache_control caller toolset_name",
    "tool_result": "type tool_use_id content is_error cache_control toolset_name",
}
_STRICT_MODEL = re.compile(r"claude-((fable|mythos)-5-[1-9]|(opus|sonnet)-5-[5-9])(?!\d)")
_NAME = re.compile(r"[a-zA-Z0-9_-]{1,128}")


def check_request(body: Json, headers: Mapping[str, str]) -> None:
    require(headers.get("anthropic-version"), "anthropic-version: header is required")
    # Each beta brings fields of its own.
    if not headers.get("anthropic-beta"):
        refuse_unknown(body, FIELDS, _EXTRA)
    for name in ("model", "max_tokens", "messages"):
        require(name in body, f"{name}: Field required")
    require(body["max_tokens"] >= 0, "max_tokens: Input should be greater than or equal to 0")
    require(body["messages"], "messages: at least one message is required")
    _check_tools(body)
    _check_thinking(body)
    for block in as_blocks(body.get("system")):
        _check_block(block, "system")
    for at in range(len(body["messages"])):
        _check_message(body["messages"], at)
    _check_signatures(body)
    # Newer models go on without thinking that was left out.
    _check_calls(_merged(body["messages"]), needs_thinking=not _STRICT_MODEL.match(body["model"]))
    _check_breakpoints(body)


def signature(body: Json, thinking: str, before: list[Json]) -> str:
    """Newer models bind thinking to the tools, the system prompt and the messages `before` it."""
    if not _STRICT_MODEL.match(body["model"]):
        return sign(thinking)
    blocks = blocks_of({**body, "messages": before})
    past = [[role, plain(block)] for role, block in blocks if block.get("type") != "thinking"]
    return f"{sign(thinking)}.{sign(compact(past))}"


def _check_signatures(body: Json) -> None:
    for at, message in enumerate(body["messages"]):
        for block in as_blocks(message["content"]):
            if block["type"] == "thinking":
                invalid = f"messages.{at}.content.0: Invalid `signature` in `thinking` block."
                require(block["signature"].startswith(sign(block["thinking"])), invalid)
                require(
                    block["signature"] == signature(body, block["thinking"], body["messages"][:at]),
                    f"{invalid} The block is bound to a different conversation.",
                )


def _check_tools(body: Json) -> None:
    tools = body.get("tools") or []
    names = [tool.get("name") for tool in tools]
    require(len(set(names)) == len(names), "tools: Tool names must be unique.")
    for at, tool in enumerate(tools):
        if tool.get("type") not in (None, "custom"):
            require(tool["type"] != "function", f"tools.{at}: Input tag 'function' is not valid")
            continue
        where = f"tools.{at}.custom"
        require(_NAME.fullmatch(tool["name"]), f"{where}.name: String should match {_NAME.pattern}")
        schema = tool.get("input_schema") or {}
        require(schema.get("type") == "object", f"{where}.input_schema.type: should be 'object'")
        require(
            not schema.keys() & {"oneOf", "allOf", "anyOf"},
            f"{where}.input_schema: does not support oneOf, allOf, or anyOf at the top level",
        )
    choice = body.get("tool_choice") or {"type": "auto"}
    require(choice["type"] in ("auto", "any", "tool", "none"), "tool_choice: Input tag is invalid")
    require(tools or choice["type"] in ("auto", "none"), "tool_choice needs tools")
    require(
        choice["type"] in ("auto", "none") or not _STRICT_MODEL.match(body["model"]),
        'tool_choice: type "tool" and "any" are not supported for this model.',
    )
    if choice["type"] == "tool":
        require(choice["name"] in names, f"Tool '{choice['name']}' not found in provided tools")


def _check_thinking(body: Json) -> None:
    thinking = body.get("thinking") or {}
    if thinking.get("type") != "enabled":
        return
    budget = thinking["budget_tokens"]
    require(budget >= _LEAST_THINKING, f"thinking.budget_tokens: must be {_LEAST_THINKING} or more")
    require(body["max_tokens"] > budget, "`max_tokens` must be greater than `budget_tokens`.")
    require(
        (body.get("tool_choice") or {}).get("type") not in ("any", "tool"),
        "Thinking may not be enabled when tool_choice forces tool use.",
    )


def _check_message(messages: list[Json], at: int) -> None:
    role, where = messages[at]["role"], f"messages.{at}"
    require(
        role in ("user", "assistant") or (role == "system" and at > 0),
        f'{where}: Unexpected role "{role}". The API accepts a top-level `system` parameter.',
    )
    blocks = as_blocks(messages[at]["content"])
    require(
        blocks or role == "system" or (role == "assistant" and at == len(messages) - 1),
        f"{where}: all messages must have non-empty content except for the optional final"
        " assistant message",
    )
    for number, block in enumerate(blocks):
        _check_block(block, f"{where}.content.{number}")
        owner = {"tool_use": "assistant", "thinking": "assistant", "tool_result": "user"}
        require(owner.get(block["type"], role) == role, f"{where}: misplaced `{block['type']}`")


def _check_block(block: Json, where: str) -> None:
    kind = block["type"]
    if kind in _BLOCK_FIELDS:
        refuse_unknown(block, _BLOCK_FIELDS[kind], f"{where}.{kind}.{_EXTRA}")
    if kind == "text":
        require(block["text"].strip(), f"{where}: text content blocks must be non-empty")
    elif kind == "tool_use":
        require(_NAME.fullmatch(block["id"]), f"{where}.tool_use.id: should match {_NAME.pattern}")
        require(isinstance(block["input"], dict), f"{where}.tool_use.input: should be an object")
    elif kind == "tool_result":
        for part in as_blocks(block.get("content")):
            _check_block(part, f"{where}.content")


def _merged(messages: list[Json]) -> list[tuple[str, list[Json]]]:
    """The API joins neighbouring messages of one role."""
    turns: list[tuple[str, list[Json]]] = []
    for message in messages:
        if not turns or turns[-1][0] != message["role"]:
            turns.append((message["role"], []))
        turns[-1][1].extend(as_blocks(message["content"]))
    return turns


def _check_calls(turns: list[tuple[str, list[Json]]], *, needs_thinking: bool) -> None:
    asked: list[str] = []
    every_id: list[str] = []
    for at, (_, blocks) in enumerate([*turns, ("user", [])]):
        results = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        leading = list(takewhile(lambda block: block["type"] == "tool_result", blocks))
        require(
            set(results) <= set(asked) and len(set(results)) == len(results),
            f"messages.{at}: unexpected `tool_use_id` found in `tool_result` blocks",
        )
        require(
            len(leading) == len(asked),
            f"messages.{at - 1}: `tool_use` ids were found without `tool_result` blocks"
            " immediately after",
        )
        asked = [block["id"] for block in blocks if block["type"] == "tool_use"]
        every_id += asked
        has_thought = any(call_id.endswith(AFTER_THINKING) for call_id in asked)
        if needs_thinking and has_thought and at == len(turns) - 2:
            require(
                blocks[0]["type"] in ("thinking", "redacted_thinking"),
                f"messages.{at}.content.0.type: Expected `thinking` or `redacted_thinking`",
            )
    require(len(set(every_id)) == len(every_id), "messages: `tool_use` ids must be unique")


def _check_breakpoints(body: Json) -> None:
    marks = [mark for _, block in blocks_of(body) for mark in marks_in(block)]
    marks += filter(None, [body.get("cache_control")])
    require(
        len(marks) <= _MOST_BREAKPOINTS,
        f"A maximum of 4 blocks with cache_control may be provided. Found {len(marks)}.",
    )
    require(all(mark.get("type") == "ephemeral" for mark in marks), "cache_control.type is invalid")
    lifetimes = [mark.get("ttl", "5m") for mark in marks]
    require(set(lifetimes) <= {"1h", "5m"}, "cache_control.ttl: Input should be '5m' or '1h'")
    require(
        lifetimes == sorted(lifetimes),
        "a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block",
    )
