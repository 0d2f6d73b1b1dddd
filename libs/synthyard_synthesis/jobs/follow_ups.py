"""Jobs that ask in the light of an earlier one, and the threads that they form."""

from __future__ import annotations

from collections.abc import Iterator

import sqlalchemy as sa

from synthyard_base.errors import InputError
from synthyard_base.store.tables.jobs import jobs
from synthyard_durable.jobs.record import JobRecord, find_jobs, get_job
from synthyard_synthesis.spec import JobSpec, is_synthesis, spec_of

# Every follow-up has this label, with the id of the job that it follows up.
LABEL = "follow_up"


def with_inherited(connection: sa.Connection, spec: JobSpec) -> JobSpec:
    """A follow-up's spec, with the earlier job's corpus, sources and filters where it has none."""
    job = get_job(connection, str(spec.follow_up))
    if not is_synthesis(job):
        raise InputError(
            f'The job {job.id} runs the workflow "{job.workflow}", which writes no document.',
            "Follow up a job that answered a question.",
        )
    if job.status not in ("succeeded", "no_evidence"):
        raise InputError(
            f"The job {job.id} can't be followed up yet: it is {job.status}.",
            "Retry it first." if job.is_finished else "Wait until it has ended.",
        )
    earlier = spec_of(job)
    names = [] if spec.corpus or spec.sources else ["corpus", "sources"]
    is_same_corpus = bool(names) or spec.corpus == earlier.corpus
    if is_same_corpus and not (spec.where or spec.documents):
        names += ["where", "documents"]
    inherited = {name: getattr(earlier, name) for name in names}
    return spec.model_copy(update={**inherited, "labels": {**spec.labels, LABEL: job.id}})


def earlier_jobs(connection: sa.Connection, job: JobRecord) -> Iterator[JobRecord]:
    """The jobs that this one follows up, newest first. A deleted job ends the thread."""
    while is_synthesis(job) and (earlier_id := job.params.get("follow_up")):
        if not (found := find_jobs(connection, jobs.c.id == earlier_id)):
            return
        job = found[0]
        yield job
