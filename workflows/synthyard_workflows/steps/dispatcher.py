"""The one path by which an agent is launched, so that no launch goes unlogged."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from langchain_core.language_models import BaseChatModel

from synthyard_agents.toolset import load_toolbox
from synthyard_base.errors import LastingFault, NoEvidenceError
from synthyard_base.store.schema import storable
from synthyard_durable.jobs.state_versions import UnresumableState
from synthyard_durable.workflows.steps import step_key
from synthyard_models.faults import CannotCallTools
from synthyard_models.recorded import recorded_model
from synthyard_synthesis.jobs.pinning import NO_MODEL_PROVIDER
from synthyard_synthesis.launches.checkpoints import StoreSaver
from synthyard_synthesis.launches.launch import Launch
from synthyard_synthesis.launches.prompts_record import (
    LaunchRecord,
    load_launches,
    text_sha256,
)
from synthyard_synthesis.launches.spending import budget_for
from synthyard_synthesis.launches.tool_calls import load_tool_calls
from synthyard_synthesis.plugins.contract import (
    DEFAULT_RECURSION_LIMIT,
    AgentContext,
    AgenticTaskContext,
    AgenticTaskOptions,
    AgenticTaskProvider,
)
from synthyard_synthesis.workflows.resources import Resources
from synthyard_workflows.steps.earlier_turns import earlier_turns
from synthyard_workflows.steps.launch_log import (
    announce,
    earlier_launches,
    first_record,
    launch_name,
    new_launch,
    record_of,
)
from synthyard_workflows.steps.strictness import require_check
from synthyard_workflows.steps.without_tools import calls_tools, repin, state_key_of, substitute_for

_STEPS_PER_EXPLORATION = 30
_MOST_NEAREST = 5
_CUT_OFF = "The model's last reply was cut off at its limit on output tokens."


@dataclass(frozen=True)
class AgentRun:
    """What an agent returned, and what its tools and its budget add to that."""

    output: Mapping[str, Any]
    launch: Launch
    gaps: list[str]
    partial_reasons: list[str]

    @property
    def all_gaps(self) -> list[str]:
        own = self.output.get("gaps") or ()
        listed = [own] if isinstance(own, str) else map(str, own)
        return list(dict.fromkeys(map(storable, [*listed, *self.gaps])))

    def no_evidence(self, cause: str) -> NoEvidenceError:
        shown = self.launch.evidence.shown
        nearest = [shown[i] for i in map(str, self.output.get("nearest") or ()) if i in shown]
        return NoEvidenceError(
            " ".join([cause, *self.all_gaps]),
            "Ask in the documents' own words, or add documents that cover it.",
            nearest=nearest[:_MOST_NEAREST],
        )


async def dispatch(
    here: Resources,
    task_name: str,
    *,
    state: Mapping[str, Any] | None = None,
    exploration_budget: int | None = None,
    part_of_limits: float = 1.0,
) -> AgentRun:
    """Look up the job's provider and run it. Call it inside a step.

    If the model can't call tools, the provider's substitute takes over, in a launch of its own.
    """
    provider = here.registry.get_agentic_task_provider(task_name, str(here.pinned.provider_id))
    _require_resumable(here, provider)
    share = here.spec.exploration_budget if exploration_budget is None else exploration_budget
    run = partial(_run, here, here.pinned.model, state or {}, share, part_of_limits)
    launches = await earlier_launches(here)
    if (substitute := substitute_for(here, provider)) is None:
        return await run(provider, launches)
    if can_call_tools := await calls_tools(here, launches):
        with suppress(CannotCallTools):
            return await run(provider, launches)
        launches = await here.attempt.read(load_launches, here.job.id)
    if can_call_tools is not None:
        await repin(here, substitute)
        return await run(substitute, launches)
    # The server may only be down, so until it has served a launch each attempt asks it again.
    result = await run(substitute, launches)
    await repin(here, substitute)
    return result


async def dispatch_with_no_model(
    here: Resources, task_name: str, state: Mapping[str, Any], exploration_budget: int = 0
) -> AgentRun:
    """Run the provider that quotes, after the job's own. The two share the exploration budget."""
    provider = here.registry.get_agentic_task_provider(task_name, NO_MODEL_PROVIDER)
    launches = await here.attempt.read(load_launches, here.job.id)
    return await _run(here, None, state, exploration_budget, 1.0, provider, launches)


async def _run(
    here: Resources,
    model_id: str | None,
    state: Mapping[str, Any],
    share: int,
    part_of_limits: float,
    provider: AgenticTaskProvider,
    launches: Sequence[LaunchRecord],
) -> AgentRun:
    """Pack the provider's options, log its launch and run it."""
    pinned, spec, task_name = here.pinned, here.spec, provider.task_name
    name = launch_name(provider.provider_id, launches)
    earlier = next((record for record in launches if record.name == name), None)
    if not earlier:
        await require_check(here)
    if name != step_key():
        calls = await here.attempt.read(load_tool_calls, here.job.id, step_key())
        share = max(share - sum(call.explores for call in calls), 0)
    corpus = await here.corpus()
    if spec.follow_up:
        state = {"earlier": await earlier_turns(here, corpus), **state}
    launch = await new_launch(
        here, name, task_name, provider.provider_id, model_id, share, earlier, corpus
    )
    toolbox = await load_toolbox(launch, here.registry)
    record = earlier or await first_record(here, launch, provider, toolbox.tools)
    budget = budget_for(launch, part=part_of_limits)
    model = recorded_model(here.attempt, budget, record.system_prompt) if model_id else None
    options: AgenticTaskOptions = {
        "agent_context": AgentContext(
            model=model,
            tools=toolbox.tools,
            system_prompt=record.system_prompt,
            checkpointer=StoreSaver(here.attempt, launch.name),
            events=here.attempt.events,
            budget=budget,
            job_id=here.job.id,
            _launch=launch,
        ),
        "state": {
            "question": spec.question,
            "exploration_budget": share,
            "max_words": spec.max_words,
            "start_nodes": list(spec.start_nodes),
            **state,
        },
        "recursion_limit": max(share * _STEPS_PER_EXPLORATION, DEFAULT_RECURSION_LIMIT),
    }
    is_pinned = provider.provider_id == pinned.provider_id
    state_key = state_key_of(provider) if is_pinned else None
    await here.attempt.write(announce, launch, record, options["recursion_limit"], state_key)
    output = await provider.run(AgenticTaskContext(task_name, options, model_id))
    if not isinstance(output, Mapping):
        raise LastingFault(
            f'The provider "{provider.provider_id}" returned {type(output).__name__}.',
            "Its run() must return a mapping with at least `title` and `markdown`.",
            kind="bad_output",
        )
    # An agent that ends on a cut reply has a partial document, whether it noticed or not.
    is_cut = model and model.last_reply_was_cut
    cut = [_CUT_OFF] if is_cut and not getattr(provider, "drops_cut_sentences", False) else []
    return AgentRun(output, launch, toolbox.gaps(), [*budget.stop_reasons, *cut])


async def launch_model(
    here: Resources, *, task_name: str, model: str, system_prompt: str
) -> BaseChatModel:
    """A model for one of the yard's own tasks, logged and budgeted like any agent."""
    name = step_key()
    earlier = next((each for each in await earlier_launches(here) if each.name == name), None)
    launch = await new_launch(here, name, task_name, "synthyard", model, 0, earlier)
    record = earlier or record_of(
        launch, [system_prompt], text_sha256(system_prompt), "provider_default"
    )
    await here.attempt.write(announce, launch, record, None, None)
    return recorded_model(here.attempt, budget_for(launch), record.system_prompt)


def _require_resumable(here: Resources, provider: AgenticTaskProvider) -> None:
    if here.job.state_key not in (None, state_key_of(provider)):
        raise UnresumableState(
            f"The job was started by state_version {str(here.job.state_key).rpartition('/')[2]} of "
            f'"{provider.provider_id}", and a worker with state_version {provider.state_version} '
            "can't resume it. Keep a worker of the version that started it in the pool."
        )
