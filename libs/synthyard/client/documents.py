"""Reading, checking and regenerating documents."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from synthyard.client.base import AsyncClientBase, ClientBase, twin

if TYPE_CHECKING:
    from synthyard.documents.model import Document, Verdict


class Documents(ClientBase):
    def result(self, job_id: str) -> Document:
        """The document of a job that has succeeded. It doesn't wait."""
        from synthyard.documents.results import result_of

        return self._store.read(result_of, job_id)

    def verify(self, claim: str, passages: Sequence[str]) -> Verdict:
        """Check any claim as if it cited these passages. It needs no store and no model."""
        from synthyard.documents.support.claims import Source, check_claim

        texts = [passages] if isinstance(passages, str) else passages
        sources = tuple(Source(text) for text in texts if text.strip())
        return check_claim(claim, sources, self.settings.support_threshold)


class AsyncDocuments(AsyncClientBase):
    result = twin(Documents.result)
    verify = twin(Documents.verify)
