"""Durable workers that turn a question and a pile of documents into a cited synthesis."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from synthyard.errors import (
    ConflictError,
    InputError,
    JobFailedError,
    JobWaitingError,
    NoEvidenceError,
    NotFoundError,
    SynthyardError,
    UnavailableError,
)

if TYPE_CHECKING:
    from synthyard.client.facade import AsyncClient, AsyncJob, Client, Job
    from synthyard.corpus.reports import CorpusInfo, IngestProgress, IngestReport, SearchResult
    from synthyard.documents.changes import Changes
    from synthyard.documents.model import Document, Verdict
    from synthyard.documents.trace import TraceStep
    from synthyard.jobs.prompts_record import LaunchRecord
    from synthyard.jobs.questions import Question
    from synthyard.jobs.selection import JobSelector
    from synthyard.jobs.spec import JobSpec
    from synthyard.jobs.status import JobStatus
    from synthyard.pools.overview import PoolStatus, QueuePoint, WorkerStatus

__all__ = [
    "AsyncClient",
    "AsyncJob",
    "Changes",
    "Client",
    "ConflictError",
    "CorpusInfo",
    "Document",
    "IngestProgress",
    "IngestReport",
    "InputError",
    "Job",
    "JobFailedError",
    "JobSelector",
    "JobSpec",
    "JobStatus",
    "JobWaitingError",
    "LaunchRecord",
    "NoEvidenceError",
    "NotFoundError",
    "PoolStatus",
    "Question",
    "QueuePoint",
    "SearchResult",
    "SynthyardError",
    "TraceStep",
    "UnavailableError",
    "Verdict",
    "WorkerStatus",
]

# Imported on first use, so that a module below this package doesn't load all the others.
_HOMES = {
    "AsyncClient": "client.facade",
    "AsyncJob": "client.facade",
    "Changes": "documents.changes",
    "Client": "client.facade",
    "CorpusInfo": "corpus.reports",
    "Document": "documents.model",
    "IngestProgress": "corpus.reports",
    "IngestReport": "corpus.reports",
    "Job": "client.facade",
    "JobSelector": "jobs.selection",
    "JobSpec": "jobs.spec",
    "JobStatus": "jobs.status",
    "LaunchRecord": "jobs.prompts_record",
    "PoolStatus": "pools.overview",
    "Question": "jobs.questions",
    "QueuePoint": "pools.overview",
    "SearchResult": "corpus.reports",
    "TraceStep": "documents.trace",
    "Verdict": "documents.model",
    "WorkerStatus": "pools.overview",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
