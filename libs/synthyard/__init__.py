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
    from synthyard.documents.model import Document
    from synthyard.jobs.questions import Question
    from synthyard.jobs.selection import JobSelector
    from synthyard.jobs.spec import JobSpec
    from synthyard.jobs.status import JobStatus

__all__ = [
    "AsyncClient",
    "AsyncJob",
    "Client",
    "ConflictError",
    "Document",
    "InputError",
    "Job",
    "JobFailedError",
    "JobSelector",
    "JobSpec",
    "JobStatus",
    "JobWaitingError",
    "NoEvidenceError",
    "NotFoundError",
    "Question",
    "SynthyardError",
    "UnavailableError",
]

# Imported on first use, so that a module below this package doesn't load all the others.
_HOMES = {
    "AsyncClient": "client.facade",
    "AsyncJob": "client.facade",
    "Client": "client.facade",
    "Document": "documents.model",
    "Job": "client.facade",
    "JobSelector": "jobs.selection",
    "JobSpec": "jobs.spec",
    "JobStatus": "jobs.status",
    "Question": "jobs.questions",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
