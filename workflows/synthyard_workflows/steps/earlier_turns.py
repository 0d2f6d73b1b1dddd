"""What a follow-up's agent is told of the jobs before it."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from itertools import islice

import sqlalchemy as sa

from synthyard_base.errors import LastingFault
from synthyard_corpus.passage import Passage
from synthyard_corpus.search.view import CorpusView
from synthyard_durable.jobs.record import JobRecord
from synthyard_synthesis.documents.checked import CheckedText
from synthyard_synthesis.jobs.follow_ups import earlier_jobs
from synthyard_synthesis.launches.states import EarlierTurn
from synthyard_synthesis.results.storage import load_checked
from synthyard_synthesis.spec import spec_of
from synthyard_synthesis.workflows.resources import Resources

_MOST_TURNS = 5


async def earlier_turns(here: Resources, corpus: CorpusView | None) -> list[EarlierTurn]:
    """Oldest first. The newest document's passages become evidence, if this job may cite them."""
    turns = await here.attempt.read(_load_turns, here.job)
    newest = next(((job, text) for job, text in turns if text), None)
    usable = await asyncio.to_thread(_usable, here, corpus, *newest) if newest else {}
    fact_ids = dict(zip(usable, (await here.evidence()).show(usable.values()), strict=True))
    return [
        _turn(job.params["question"], text, fact_ids if newest and job is newest[0] else {})
        for job, text in reversed(turns)
    ]


def _load_turns(
    connection: sa.Connection, job: JobRecord
) -> list[tuple[JobRecord, CheckedText | None]]:
    if not (earlier := list(islice(earlier_jobs(connection, job), _MOST_TURNS))):
        raise LastingFault(
            f"The job {job.params['follow_up']}, which this one follows up, has been deleted.",
            "Ask the whole question in a new job.",
            kind="input",
        )
    return [(each, load_checked(connection, each.id)) for each in earlier]


def _usable(
    here: Resources, corpus: CorpusView | None, earlier: JobRecord, text: CheckedText
) -> dict[str, Passage]:
    """Those of documents that are unchanged and pass this job's filters, or of its sources."""
    passages = text.passages
    # A passage doesn't say which outside source it is from, so this job must have them all.
    has_the_sources = set(spec_of(earlier).sources) <= set(here.spec.sources)
    hashes = (
        corpus.source_hashes({each.document_id for each in passages.values()}) if corpus else {}
    )

    def is_usable(passage: Passage) -> bool:
        if passage.corpus is None:
            return has_the_sources and bool(here.spec.sources)
        is_unchanged = hashes.get(passage.document_id) == passage.source_sha256
        return passage.corpus == here.spec.corpus and is_unchanged

    return {fact_id: passage for fact_id, passage in passages.items() if is_usable(passage)}


def _turn(question: str, text: CheckedText | None, fact_ids: Mapping[str, str]) -> EarlierTurn:
    if text is None:
        return EarlierTurn(question=question)
    return EarlierTurn(question=question, title=text.title, markdown=text.renumbered(fact_ids))
