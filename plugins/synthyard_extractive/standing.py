"""Passages that state what was only proposed, or no longer holds."""

from __future__ import annotations

from collections.abc import Iterable

from synthyard.plugins import AgentContext
from synthyard_agents import Passage, record_computed, terms_in

_NOT_IN_FORCE = terms_in(
    """rejected withdrawn superseded deprecated obsolete deferred draft expired retracted cancelled
    archived repealed"""
)
_ASIDE = terms_in("rejected alternatives acknowledgements acknowledgments")


def void_status(context: AgentContext, passage: Passage) -> str | None:
    """Its document's field "status", if that says that it is not in force. It blocks."""
    view = context.corpus
    if view is None or passage.corpus != view.snapshot.corpus:
        return None
    status = view.get_fields([passage.document_id]).get(passage.document_id, {}).get("status")
    return status if isinstance(status, str) and terms_in(status) & _NOT_IN_FORCE else None


def is_set_aside(context: AgentContext, passage: Passage, question: str) -> bool:
    """Whether its heading or its document's status sets it aside, and that is not asked about."""
    if terms_in(question) & (_NOT_IN_FORCE | _ASIDE):
        return False
    is_aside = terms_in(passage.heading or "") & _ASIDE
    return bool(is_aside or void_status(context, passage))


def status_notes(
    context: AgentContext, passages: Iterable[Passage], question: str
) -> dict[str, str]:
    """By document, the id of a fact that gives its status, for those that are not in force."""
    return {
        document_id: record_computed(
            context,
            f"“{' '.join(passage.title.split())}” has the status “{status}”.",
            f"read from the field “status” of {document_id}",
        )
        for document_id, passage in {each.document_id: each for each in passages}.items()
        if (status := void_status(context, passage))
        and not terms_in(question) & terms_in(f"status {status}")
    }
