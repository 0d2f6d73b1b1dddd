"""What an agent is asked to do, for each task.

The super task is launched twice, and `SuperState.phase` says which launch this is.

`plan`: survey the corpus and return `scopes`, a list of sub-questions, beside `title` and
`markdown`. Without `scopes`, the list in `markdown` is read. Return `no_evidence: True` when
nothing bears on the question.

`combine`: write one document from `findings`, and return it as a synthesizer does. The marks in
a finding are this job's fact ids, and their passages are in `launch.evidence.shown`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

FEWEST_SCOPES = 3
MOST_SCOPES = 7

_PART_OF = "\n\nThis is one part of a wider question: "
_SECTION_OF = (
    "\n\nYou write one section of a long report. Keep to your own part, use most of your words if"
    " the sources allow, and write no introduction or conclusion. Your title is the section's"
    " heading. The other sections are:"
)


class EarlierTurn(BaseModel):
    """A job that this one follows up."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    question: str
    # Both are empty if it found no evidence. Only the last turn's text has marks, such as [f1],
    # and they are this job's fact ids.
    title: str = ""
    markdown: str = ""


class SynthesisState(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    question: str
    exploration_budget: int = Field(ge=0)
    max_words: int | None = Field(default=None, ge=1)
    start_nodes: tuple[str, ...] = ()
    # Oldest first.
    earlier: tuple[EarlierTurn, ...] = ()

    @field_validator("question")
    @classmethod
    def _refuse_blank(cls, question: str) -> str:
        if not question.strip():
            raise ValueError("it is blank")
        return question


class Finding(BaseModel):
    """A finished synthesis, ready to be combined."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    job_id: str
    scope: str
    title: str
    markdown: str
    gaps: tuple[str, ...] = ()


class SuperState(SynthesisState):
    phase: Literal["plan", "combine"] = "plan"
    # plan: exactly this many scopes. None leaves the choice, from 3 to 7, to the agent.
    scope_count: int | None = Field(default=None, ge=1)
    # plan: the scopes will be a long report's sections. With no plan, `extractive` makes one.
    is_outline: bool = False
    # combine: what there is, and the scopes that gave nothing. The workflow lists those as gaps.
    findings: tuple[Finding, ...] = ()
    missing_scopes: tuple[str, ...] = ()
    # combine: the findings stand whole as a long report's sections, so only a summary is wanted.
    summary_only: bool = False


def scoped_question(scope: str, wider_question: str) -> str:
    """A child's question. A scope such as "costs" means little without the question it serves."""
    return f"{scope}{_PART_OF}{wider_question}"


def section_question(scope: str, wider_question: str, outline: Sequence[str]) -> str:
    """The question of a child that writes one section of a long report."""
    others = "".join(f"\n- {each}" for each in outline if each != scope)
    return f"{scoped_question(scope, wider_question)}{_SECTION_OF}{others or ' none'}"


def is_section(question: str) -> bool:
    """Whether the job writes one section of a long report, and so should fill its words."""
    return _SECTION_OF in question


def split_scoped_question(question: str) -> tuple[str, str | None]:
    """The scope and the wider question of a child, or the question and None for any other job."""
    scope, _, wider_question = question.partition(_SECTION_OF)[0].partition(_PART_OF)
    return scope, wider_question or None


def title_for(question: str) -> str:
    """A title for a document whose agent gave none."""
    return " ".join(split_scoped_question(question)[0].split())[:200]
