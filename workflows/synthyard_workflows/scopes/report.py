"""A long report: each child wrote a section, and an agent now writes the summary above them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from synthyard.workflow import step
from synthyard_base.store.schema import storable
from synthyard_corpus.passage import Passage
from synthyard_durable.jobs.record import JobId
from synthyard_synthesis.documents.content.layout import Piece
from synthyard_synthesis.documents.parsing import without_marks
from synthyard_synthesis.jobs.pinning import NO_MODEL_PROVIDER
from synthyard_synthesis.launches.states import Finding, title_for
from synthyard_synthesis.workflows.resources import Resources
from synthyard_workflows.scopes import shares
from synthyard_workflows.scopes.findings import findings_of, with_inherited
from synthyard_workflows.scopes.sections import (
    Section,
    openings,
    within_words,
    without_loose_ends,
    without_repeats,
    wording,
)
from synthyard_workflows.steps.dispatcher import AgentRun, dispatch, dispatch_with_no_model
from synthyard_workflows.steps.draft import Draft

_SUMMARY = "Summary"


@step(name="write_report")
async def write_report(question: str, children: list[JobId], missing_scopes: list[str]) -> Draft:
    here = Resources.current()
    findings, reasons = await findings_of(here, children)
    max_words, shown = here.spec.max_words or 0, (await here.evidence()).shown
    summary_words = shares.summary_words(max_words)
    headings = _headings(findings, here.spec.scopes)
    sections = [Section.of(h, f.markdown) for h, f in zip(headings, findings, strict=True)]
    sections = [without_loose_ends(each, shown) for each in without_repeats(sections, shown)]
    repeating = [section.heading for section in sections if not section.cited]
    fitted = within_words(sections, max_words - summary_words)
    state = {
        "question": question,
        "phase": "combine",
        "summary_only": True,
        "max_words": summary_words,
        "findings": [
            {**finding.model_dump(), "title": section.heading, "markdown": section.body}
            for finding, section in zip(findings, fitted, strict=True)
            if section.cited
        ],
        "missing_scopes": missing_scopes,
    }
    # It sums up what the sections say, so it has nothing to search for.
    run = await dispatch(here, "super_synthesizer", state=state, exploration_budget=0)
    summary = _summary_in(run)
    if not summary.cited and run.launch.provider_id != NO_MODEL_PROVIDER:
        summary = _summary_in(await dispatch_with_no_model(here, "super_synthesizer", state))
    summary = summary if summary.cited else replace(openings(fitted), heading=_SUMMARY)
    draft = Draft(
        title=storable(str(run.output.get("title") or "").strip() or title_for(question)),
        markdown=_assembled(within_words([summary], summary_words)[0], sections, shown, max_words),
        gaps=[*run.all_gaps, *(f"“{each}” added nothing to the others." for each in repeating)],
        partial_reasons=[*map(str, run.output.get("partial_reasons") or ()), *run.partial_reasons],
        launch_name=run.launch.name,
    )
    return with_inherited(draft, findings, reasons)


def _summary_in(run: AgentRun) -> Section:
    return Section.of(_SUMMARY, storable(str(run.output.get("markdown") or "")))


def _headings(findings: Sequence[Finding], given: Sequence[str]) -> list[str]:
    """The user's own scopes, or else the children's titles where those tell them apart."""
    titles, own = Counter(each.title for each in findings), {scope.strip() for scope in given}
    return [
        without_marks(each.scope if each.scope in own or titles[each.title] > 1 else each.title)
        for each in findings
    ]


def _assembled(
    summary: Section, sections: Sequence[Section], shown: Mapping[str, Passage], max_words: int
) -> str:
    """A sentence that the summary quotes leaves its section, unless it is all that is there."""
    summarised = set(map(wording, summary.cited))
    quoted = {
        fact_id
        for piece in summary.cited
        for fact_id in piece.fact_ids
        if fact_id in shown and shown[fact_id].quote.split() == piece.text.split()
    }

    def is_repeat(piece: Piece) -> bool:
        is_reworded = len(piece.cells) == 1 and quoted.issuperset(piece.fact_ids)
        return is_reworded or wording(piece) in summarised

    rests = [section.without(is_repeat) for section in sections]
    kept = [rest if rest.cited else whole for rest, whole in zip(rests, sections, strict=True)]
    in_sections = {wording(piece) for section in kept for piece in section.cited}
    summary = summary.without(lambda piece: wording(piece) in in_sections)
    parts = [summary, *within_words(kept, max_words - summary.words)]
    return "\n\n".join(part.markdown for part in parts if part.cited)
