"""Choosing a super job's scopes, and the child job for each."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from synthyard.workflow import step
from synthyard_corpus.passage import Passage
from synthyard_durable.jobs.record import JobId
from synthyard_synthesis.launches.states import (
    FEWEST_SCOPES,
    MOST_SCOPES,
    scoped_question,
    section_question,
)
from synthyard_synthesis.launches.tool_calls import load_tool_calls
from synthyard_synthesis.spec import MAX_QUESTION_LENGTH, JobSpec
from synthyard_synthesis.workflows.resources import Resources
from synthyard_workflows.scopes import shares
from synthyard_workflows.scopes.findings import load_syntheses
from synthyard_workflows.scopes.reading import distinct, fallback_scopes, listed_scopes
from synthyard_workflows.steps.dispatcher import dispatch, dispatch_with_no_model

# The part of the job's cost and token limits that planning may use.
_PART_OF_LIMITS = 0.2
_TASK = "super_synthesizer"


class Plan(BaseModel):
    # The job's question, with what the user said to the planner.
    question: str
    scopes: list[str]
    child_share: int
    # Scopes beyond what the exploration budget could give even one call.
    left_out: list[str] = []
    gaps: list[str] = []
    # In a long report, the most words for each child's section. Otherwise None.
    section_words: int | None = None


@step(name="plan_scopes")
async def plan_scopes(job_id: JobId) -> Plan:
    here = Resources.current()
    spec = here.spec
    if spec.syntheses:
        # Fail before anything is spent if one of them has no document.
        await here.attempt.read(load_syntheses, list(spec.syntheses))
    if spec.scopes or (spec.syntheses and not spec.scope_count):
        wanted = list(dict.fromkeys(scope.strip() for scope in spec.scopes))
        return _within_budget(spec, spec.question, wanted, surveyed=0, gaps=[])
    sections = _section_count(spec)
    state = {"phase": "plan", "scope_count": spec.scope_count or sections}
    state |= {"is_outline": True} if sections else {}
    share = shares.survey_share(spec.exploration_budget, spec.scope_count or FEWEST_SCOPES)
    run = await dispatch(
        here, _TASK, state=state, exploration_budget=share, part_of_limits=_PART_OF_LIMITS
    )
    calls = await here.attempt.read(load_tool_calls, job_id, run.launch.name)
    has_a_plan = any(map(run.output.get, ("scopes", "markdown", "no_evidence")))
    if sections and not (has_a_plan or calls):
        run = await dispatch_with_no_model(here, _TASK, state, share)
        calls = await here.attempt.read(load_tool_calls, job_id, run.launch.name)
    surveyed = sum(call.explores for call in calls)
    answers = [
        f"\nAsked “{call.arguments['question']}”, the user said: {call.answer}"
        for call in calls
        if call.outcome == "answered"
    ]
    scopes = _scopes_of(run.output, spec, run.launch.evidence.shown, surveyed)
    if not scopes and not spec.syntheses:
        raise run.no_evidence("A survey found nothing that bears on the question.")
    # A planner may have filled in what a follow-up leaves unsaid.
    understood = run.output.get("question") if spec.follow_up else None
    question = str(understood or spec.question) + "".join(answers)
    return _within_budget(spec, question, scopes, surveyed=surveyed, gaps=run.all_gaps)


def child_params(plan: Plan, *, is_strict: bool) -> list[dict[str, Any]]:
    """How each child differs from its parent. The children's ids follow from this."""
    return [
        {
            "task": "synthesizer",
            "question": _question_for(scope, plan)[:MAX_QUESTION_LENGTH],
            **({"max_words": plan.section_words} if plan.section_words else {}),
            "exploration_budget": plan.child_share,
            "scopes": [],
            "scope_count": None,
            "syntheses": [],
            # The combined text is what gets judged, and one bad sentence must not lose a scope.
            "judge_model": None,
            "strict": "drop" if is_strict else None,
        }
        for scope in plan.scopes
    ]


def _question_for(scope: str, plan: Plan) -> str:
    if plan.section_words:
        return section_question(scope, plan.question, plan.scopes)
    return scoped_question(scope, plan.question)


def _section_count(spec: JobSpec) -> int | None:
    """How many sections suit a long report's words and budget. None for a shorter document."""
    if (spec.max_words or 0) < shares.REPORT_WORDS:
        return None
    affordable = max(shares.useful_children(spec.exploration_budget), FEWEST_SCOPES)
    return min(shares.section_count(spec.max_words or 0), affordable)


def _scopes_of(
    output: Mapping[str, Any], spec: JobSpec, shown: Mapping[str, Passage], surveyed: int
) -> list[str]:
    affordable = shares.useful_children(spec.exploration_budget - surveyed)
    most = (
        spec.scope_count or _section_count(spec) or min(MOST_SCOPES, max(affordable, FEWEST_SCOPES))
    )
    if given := output.get("scopes"):
        return distinct(map(str, [given] if isinstance(given, str) else given))[:most]
    listed = listed_scopes(str(output.get("markdown", "")))
    # A short survey can miss what the scopes' own searches will find.
    if output.get("no_evidence") and len(listed) < 2:
        return []
    fewest = spec.scope_count or FEWEST_SCOPES
    if len(listed) >= fewest:
        return listed[:most]
    return distinct([*listed, *fallback_scopes(shown)])[:fewest]


def _within_budget(
    spec: JobSpec, question: str, scopes: list[str], *, surveyed: int, gaps: list[str]
) -> Plan:
    affordable = spec.exploration_budget - surveyed
    kept = scopes[:affordable]
    is_report = kept and _section_count(spec)
    return Plan(
        question=question,
        scopes=kept,
        child_share=shares.child_share(spec.exploration_budget, surveyed, len(kept)),
        left_out=scopes[affordable:],
        gaps=gaps,
        section_words=shares.section_words(spec.max_words or 0, len(kept)) if is_report else None,
    )
