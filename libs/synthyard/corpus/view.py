"""One snapshot of a corpus, open for reading."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from synthyard.corpus.results import Dimension, Edge, Excerpt, FactSource, Hit, Node, Page
from synthyard.jobs.evidence import Passage

if TYPE_CHECKING:
    from synthyard.corpus.catalog import Snapshot
    from synthyard.settings import Settings
    from synthyard.store.database import Store


class CorpusView:
    """Every method blocks. A `node` is a node's id, name or alias; NotFoundError if it is none."""

    snapshot: Snapshot

    def search_notice(self) -> str | None:
        """Why the search runs without some or all embeddings, if it does."""
        raise NotImplementedError

    def search_facts(self, query: str, *, limit: int = 10, offset: int = 0) -> Page[Hit]:
        raise NotImplementedError

    def search_documents(self, query: str, *, limit: int = 10) -> list[Hit]:
        raise NotImplementedError

    def search_excerpts(self, query: str, *, limit: int = 10) -> list[Excerpt]:
        raise NotImplementedError

    def search_graph(self, query: str, *, limit: int = 10, offset: int = 0) -> Page[Node]:
        raise NotImplementedError

    def get_node(self, node: str) -> Node:
        raise NotImplementedError

    def get_edges(self, node: str, *, limit: int = 10, offset: int = 0) -> Page[Edge]:
        raise NotImplementedError

    def get_facts(
        self, node: str, *, dimension: str | None = None, limit: int = 10, offset: int = 0
    ) -> Page[Passage]:
        raise NotImplementedError

    def get_dimensions(self, node: str, *, limit: int = 10, offset: int = 0) -> Page[Dimension]:
        raise NotImplementedError

    def get_fact_sources(self, fact: Passage) -> FactSource:
        raise NotImplementedError

    def get_node_paths(
        self, source: str, target: str, *, max_hops: int = 4, limit: int = 3, offset: int = 0
    ) -> Page[list[Edge]]:
        raise NotImplementedError

    def get_document_facts(
        self, document_id: str, *, limit: int = 10, offset: int = 0
    ) -> Page[Passage]:
        raise NotImplementedError

    def get_fact_nodes(self, fact: Passage) -> list[Node]:
        raise NotImplementedError

    def term_frequencies(self, terms: Iterable[str]) -> dict[str, int]:
        """In how many of the `excerpt_count` excerpts each of these `search_terms` stands."""
        raise NotImplementedError

    @property
    def excerpt_count(self) -> int:
        raise NotImplementedError


def open_view(store: Store, settings: Settings, snapshot_id: int) -> CorpusView:
    raise NotImplementedError
