"""What a user asks for. The command line's job options are made from these fields."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from synthyard_base.durations import Seconds
from synthyard_base.errors import InputError, describe_invalid
from synthyard_base.settings.models import CostLimit, TokenLimit
from synthyard_durable.jobs.record import DEFAULT_POOL, JobRecord, Priority
from synthyard_durable.jobs.start_time import StartTime
from synthyard_synthesis.tables.columns import title_of

TaskName = Literal["synthesizer", "super_synthesizer", "tabulator"]

# The workflow that does each task.
WORKFLOW_OF_TASK: dict[TaskName, str] = {
    "synthesizer": "synthesize",
    "super_synthesizer": "super_synthesize",
    "tabulator": "tabulate",
}

DEFAULT_EXPLORATION_BUDGET = 20
# A super job's budget is shared among its survey and up to seven children.
DEFAULT_SUPER_EXPLORATION_BUDGET = 100
MAX_QUESTION_LENGTH = 20_000
# The key of a job's params that holds its limits as they were given, before any default.
REQUESTED_LIMITS = "requested_limits"
_NOT_FOR_TABLES = ("sources", "follow_up", "judge_model", "max_words", "start_nodes")


def _printable(name: str) -> str:
    if not name.strip() or not name.isprintable():
        raise ValueError("a name must be printable text, and not blank")
    return name


Name = Annotated[str, Field(max_length=200), AfterValidator(_printable)]
Line = Annotated[str, Field(min_length=1, max_length=2000)]
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class JobSpec(BaseModel):
    """A question, where to look for its answer, and the limits of the work."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    question: str = Field(
        default="",
        validate_default=True,
        max_length=MAX_QUESTION_LENGTH,
        description="What the document should answer. Only a table needs none.",
    )
    corpus: Name | None = Field(default=None, description="The corpus to search.")
    sources: tuple[Name, ...] = Field(
        default=(), description="A source from synthyard.toml to search too."
    )
    where: tuple[Line, ...] = Field(
        default=(),
        max_length=50,
        description="Use only documents whose field has this value, or lies in this range.",
    )
    documents: tuple[Line, ...] = Field(
        default=(), max_length=10_000, description="Use only the document with this id."
    )
    follow_up: Name | None = Field(
        default=None,
        description="An earlier job to follow up. Its corpus and filters are the defaults.",
    )
    task: TaskName = Field(
        default="synthesizer",
        description="One agent, several whose work is combined, or a table of the documents.",
    )
    provider: Name | None = Field(default=None, description="The agent; see `synthyard plugins`.")
    model: Name | None = Field(default=None, description="The model, such as anthropic:NAME.")

    exploration_budget: int = Field(
        default=DEFAULT_EXPLORATION_BUDGET,
        ge=1,
        le=100_000,
        description="The most searches and graph look-ups: 20, or 100 for a super job.",
    )
    token_budget: TokenLimit | None = Field(
        default=None,
        description="The most tokens, children included, or none. A model with no price gets"
        " 2,000,000 by default.",
    )
    max_cost_usd: CostLimit | None = Field(
        default=None, description="The most to spend, children included: 5 by default, or none."
    )
    input_price: Dollars | None = Field(
        default=None, description="The model's price in USD for a million input tokens."
    )
    output_price: Dollars | None = Field(
        default=None, description="The model's price in USD for a million output tokens."
    )
    max_words: int | None = Field(
        default=None,
        ge=1,
        le=100_000,
        description="The longest that the document may be. From 1,000, a super job writes a report"
        " in sections.",
    )
    output_schema: dict[str, Any] | None = Field(
        default=None,
        validation_alias=AliasChoices("output_schema", "schema"),
        description="A JSON Schema for data to fill in, with citations, beside the document.",
    )
    columns: tuple[Line, ...] = Field(
        default=(), max_length=50, description='Table: a column, as "NAME: what to find".'
    )

    system_prompt: str | None = Field(default=None, description="The base prompt, as text.")
    system_prompt_file: str | None = Field(
        default=None, description="A file with the base prompt, read when the job is enqueued."
    )
    persona: Name | None = Field(default=None, description="A base prompt from synthyard.toml.")
    user_instructions: str | None = Field(
        default=None, description="Text to add at the end of the system prompt."
    )
    ask: bool = Field(default=True, description="Whether the agent may ask the user questions.")
    ask_timeout: Seconds = Field(
        default=86_400.0, description="How long a question waits before the agent goes on alone."
    )

    start_nodes: tuple[Name, ...] = Field(default=(), description="A node to start from.")
    scopes: tuple[str, ...] = Field(
        default=(), max_length=50, description="Super job: a scope to use instead of planning."
    )
    scope_count: int | None = Field(
        default=None, ge=1, le=50, description="Super job: how many scopes to plan."
    )
    syntheses: tuple[Name, ...] = Field(
        default=(), max_length=50, description="Super job: a finished job to combine."
    )

    strict: Literal["drop", "fail"] | None = Field(
        default=None, description="Drop a sentence that fails the check, or fail the job."
    )
    judge_model: Name | None = Field(
        default=None, description="A model that also judges whether citations hold."
    )

    pool: Name = Field(default=DEFAULT_POOL, description="The pool of workers that does the job.")
    priority: Priority = Field(default="normal", description="Its place in the queue.")
    batch: Name | None = Field(default=None, description="A name for a group of jobs.")
    labels: dict[Name, Annotated[str, Field(max_length=200)]] = Field(
        default_factory=dict,
        max_length=50,
        validation_alias=AliasChoices("labels", "label"),
        description="A label to select the job by.",
    )
    idempotency_key: Name | None = Field(
        default=None, description="Enqueuing again with this key gives the same job."
    )
    timeout: Seconds | None = Field(
        default=None, description="Fail the job this long after it first starts, such as 30m."
    )
    start_at: StartTime | None = Field(
        default=None, description="Start no earlier than this time, or this long from now."
    )
    webhook: Name | None = Field(
        default=None, description="A webhook to tell when the job ends or waits for a person."
    )

    @model_validator(mode="before")
    @classmethod
    def _fill_defaults_of_task(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        if given.get("task") == "super_synthesizer":
            return {"exploration_budget": DEFAULT_SUPER_EXPLORATION_BUDGET, **given}
        columns = given.get("columns")
        if isinstance(columns, dict):
            columns = [f"{name}: {wanted}" for name, wanted in columns.items()]
        if columns and isinstance(columns, list | tuple):
            title = title_of(map(str, columns))
            return {"task": "tabulator", "question": title, **given, "columns": columns}
        return given

    @field_validator("where", mode="before")
    @classmethod
    def _take_mapping(cls, where: Any) -> Any:
        if isinstance(where, dict):
            return [f"{name}={value}" for name, value in where.items()]
        return where

    @field_validator("output_schema", mode="before")
    @classmethod
    def _take_model(cls, schema: Any) -> Any:
        is_model = isinstance(schema, type) and issubclass(schema, BaseModel)
        return schema.model_json_schema() if is_model else schema

    @field_validator("question")
    @classmethod
    def _refuse_blank(cls, question: str) -> str:
        if not question.strip():
            raise ValueError("it is blank; write what the document should answer")
        return question.strip()

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        has_own_prompt = self.system_prompt is not None or self.system_prompt_file is not None
        if self.persona and has_own_prompt:
            raise ValueError("a persona is a base prompt, so give either it or a system prompt")
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError("give both input_price and output_price, or neither")
        if self.task != "super_synthesizer" and (self.scopes or self.scope_count or self.syntheses):
            raise ValueError("scopes, scope_count and syntheses need the task super_synthesizer")
        if (self.task == "tabulator") != bool(self.columns):
            raise ValueError("a table needs both the task tabulator and at least one column")
        if self.columns and (extra := [name for name in _NOT_FOR_TABLES if getattr(self, name)]):
            raise ValueError(f"{extra[0]} doesn't apply to a table; leave it out")
        if self.task != "synthesizer" and self.output_schema is not None:
            raise ValueError("a schema needs the task synthesizer")
        if self.scopes and self.scope_count:
            raise ValueError("give either scopes or scope_count")
        if not all(scope.strip() for scope in self.scopes):
            raise ValueError("a scope is blank")
        return self


def parse_spec(values: dict[str, Any]) -> JobSpec:
    """A spec from users' input, or an InputError that names what is wrong."""
    try:
        return JobSpec.model_validate(values)
    except ValidationError as error:
        raise InputError(
            f"The job is not valid: {describe_invalid(error)}.",
            "Correct it; `synthyard enqueue --help` lists the options.",
        ) from None


@dataclass(frozen=True, kw_only=True)
class Pinned:
    """What was fixed when a synthesis was enqueued, so that later changes don't reach it."""

    provider_id: str | None
    model: str | None
    snapshot_id: int | None
    base_prompt_sha256: str | None
    base_prompt_source: str | None


def is_synthesis(job: JobRecord) -> bool:
    """Whether the job writes a document."""
    return job.workflow in (WORKFLOW_OF_TASK["synthesizer"], WORKFLOW_OF_TASK["super_synthesizer"])


def spec_of(job: JobRecord) -> JobSpec:
    """The spec of a stored synthesis. Options that a later release added are passed over."""
    known = JobSpec.model_fields
    return JobSpec.model_validate({k: v for k, v in job.params.items() if k in known})


def requested_spec_of(job: JobRecord) -> JobSpec:
    """With the limits as they were given, so that a new job gets the defaults that suit it."""
    return spec_of(job).model_copy(update=job.params.get(REQUESTED_LIMITS, {}))


def pinned_of(job: JobRecord) -> Pinned:
    return Pinned(**job.pinned)
