"""The job options, made from `JobSpec` so that both always have the same names."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

import click

from synthyard import JobSpec
from synthyard_base.errors import InputError

Command = TypeVar("Command", bound=Callable[..., Any])

_LARGEST_FILE_MB = 100
# A flag that can be repeated names one item.
_SINGULAR = {
    "columns": "column",
    "documents": "document",
    "labels": "label",
    "scopes": "scope",
    "sources": "source",
    "start_nodes": "start_node",
    "syntheses": "synthesis",
    "where": "where",
}
_FLAGS = {**_SINGULAR, "output_schema": "schema"}
# The fields of WorkflowOptions, whose module is too slow to import for --help.
_OF_WORKFLOWS = (
    "max_cost_usd",
    "token_budget",
    "pool",
    "priority",
    "batch",
    "labels",
    "idempotency_key",
    "timeout",
    "start_at",
    "webhook",
)
_NOT_OF_TABLES = {
    *("question", "task", "sources", "follow_up", "output_schema", "judge_model", "max_words"),
    *("start_nodes", "scopes", "scope_count", "syntheses", "ask", "ask_timeout"),
    "exploration_budget",
}
_METAVARS = {
    "N": ("exploration_budget", "max_words", "scope_count"),
    "N|none": ("token_budget",),
    "USD|none": ("max_cost_usd",),
    "USD": ("input_price", "output_price"),
    "TEXT": ("system_prompt", "user_instructions", "scopes"),
    "FILE": ("system_prompt_file", "output_schema"),
    "FIELD=VALUE": ("where",),
    "ID": ("documents",),
    '"NAME: WHAT"': ("columns",),
    "DURATION": ("timeout", "ask_timeout"),
    "KEY=VALUE": ("labels",),
    "WHEN": ("start_at",),
    "KEY": ("idempotency_key",),
    "JOB": ("syntheses", "follow_up"),
}


def job_options(command: Command) -> Command:
    """Add a flag for each field of JobSpec. `given_options` reads their values."""
    return _with_flags(command, JobSpec.model_fields.keys() - {"question"})


def table_options(command: Command) -> Command:
    """Add the flags of those job options that apply to a table."""
    return _with_flags(command, JobSpec.model_fields.keys() - _NOT_OF_TABLES)


def workflow_options(command: Command) -> Command:
    """Add the flags of those job options that apply to a workflow."""
    return _with_flags(command, _OF_WORKFLOWS)


def _with_flags(command: Command, names: Collection[str]) -> Command:
    for name, field in reversed(JobSpec.model_fields.items()):
        if name not in names:
            continue
        flag = _FLAGS.get(name, name).replace("_", "-")
        if field.annotation is bool:
            option = click.option(f"--{flag}/--no-{flag}", default=None, help=field.description)
        else:
            choices = "|".join(_choices(field.annotation))
            metavar = next((m for m, known in _METAVARS.items() if name in known), None)
            option = click.option(
                f"--{flag}",
                name,
                metavar=metavar or choices or "NAME",
                multiple=name in _SINGULAR,
                help=field.description,
            )
        command = option(command)
    return command


def _choices(annotation: Any) -> tuple[str, ...]:
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    return tuple(choice for member in get_args(annotation) for choice in _choices(member))


def given_options(values: Mapping[str, Any]) -> dict[str, Any]:
    """The job options that the user gave, ready for `parse_spec`."""
    given = {name: value for name, value in values.items() if value not in (None, ())}
    if "labels" in given:
        given["labels"] = parse_pairs(given["labels"], "--label")
    if "output_schema" in given:
        given["output_schema"] = _read_schema(given["output_schema"])
    return given


def _read_schema(path: str) -> Any:
    try:
        return json.loads(read_input_file(path))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"The schema in {path} is not valid JSON: {error}.", "Give a JSON Schema file."
        ) from None


def parse_pairs(pairs: Iterable[str], flag: str) -> dict[str, str]:
    parsed = {}
    for pair in pairs:
        key, separator, value = pair.partition("=")
        if not key or not separator:
            raise InputError(f'{flag} "{pair}" is not a pair.', f"Write it as {flag} KEY=VALUE.")
        parsed[key] = value
    return parsed


def parse_json(text: str | None, what: str) -> Any:
    """A JSON argument. `-` is standard input, and none is null."""
    try:
        return json.loads(read_input_file("-") if text == "-" else "null" if text is None else text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{what} is not valid JSON: {error}.",
            """Text needs its own quotation marks inside the shell's, as in '"some text"'.""",
        ) from None


def read_input_file(path: str) -> bytes:
    """The bytes of a file that a flag names. `-` is standard input."""
    try:
        with click.open_file(path, "rb") as file:
            data: bytes = file.read(_LARGEST_FILE_MB * 10**6 + 1)
    except OSError as error:
        raise InputError(
            f"{Path(path).absolute()} can't be read: {error.strerror}.", "Correct the path."
        ) from None
    if len(data) > _LARGEST_FILE_MB * 10**6:
        name = "Standard input" if path == "-" else path
        raise InputError(
            f"{name} is larger than {_LARGEST_FILE_MB} MB, which is the limit.",
            "Check that it is the file that you meant, or split it into several.",
        )
    return data
