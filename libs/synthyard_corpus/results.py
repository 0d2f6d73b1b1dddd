"""What a search or a walk over the graph gives back."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from synthyard_corpus.passage import Passage

T = TypeVar("T")
NodeKind = Literal["title", "name", "phrase"]


@dataclass(frozen=True)
class Page(Generic[T]):
    """A part of a long list."""

    items: list[T]
    """This page's items, in the list's order."""
    total: int
    """How many items all pages hold."""
    next_offset: int | None
    """Where the next page starts, or None on the last page."""


@dataclass(frozen=True, slots=True)
class DocumentSummary:
    """A document, without its text."""

    document_id: str
    """Its path below the ingested folder, or a record's own id."""
    title: str
    """Its own title, else its first heading or its file's name."""
    path: str
    """Its file's absolute path, or an upload's name."""
    type: str
    """Its file's extension in lower case, such as "pdf"."""
    fields: dict[str, str | list[str]]
    """Its own fields, such as "author" and "date"."""


@dataclass(frozen=True)
class Section:
    """The facts under one heading of a document, or on one page that has none."""

    number: int
    """Its place in the outline, from 1."""
    heading: str | None
    """Headings that follow each other with no text between are joined by " / "."""
    locator: str
    """Where it starts, such as "page 3"."""
    offset: int
    """How many of the document's facts come before it."""
    fact_count: int
    """How many facts it has."""
    words: int
    """How many words they have."""


@dataclass(frozen=True)
class Hit:
    """A fact that a search found."""

    passage: Passage
    """The fact and its place."""
    score: float
    """It orders the hits of one search, and means nothing else."""


@dataclass(frozen=True)
class Excerpt:
    """Consecutive facts of one document, about a paragraph: the unit that a search ranks."""

    facts: list[Passage]
    """In the document's order."""
    fact_scores: list[float]
    """How much of the query each fact holds, from 0 to 1."""
    score: float
    """It orders the excerpts of one search. The best has 1."""
    similarity: float | None
    """The cosine with the query, or None without embeddings."""
    coverage: float
    """The share of the query's terms, weighted by rarity, in its facts, title or labels."""
    via: Passage | None
    """For an excerpt reached along the graph: the fact of an earlier one that leads to it."""
    is_reference: bool = False
    """Whether its facts are entries of a reference list, and so state no finding."""
    is_boilerplate: bool = False
    """Whether it is thanks or a copyright notice, and the query asks for neither."""


@dataclass(frozen=True)
class Node:
    """A thing that facts mention."""

    node_id: str
    """It comes from the name, so it is the same in every snapshot."""
    name: str
    """As a document writes it."""
    kind: NodeKind
    """Whether it is a title or heading, a name, or a phrase that recurs."""
    aliases: list[str]
    """A few other ways in which documents write it."""
    fact_count: int
    """How many facts are about it or mention it."""
    document_count: int
    """How many documents mention it."""


@dataclass(frozen=True)
class Edge:
    """Two nodes that the same facts speak of."""

    source: Node
    """The node that the walk came from."""
    target: Node
    """Its neighbour."""
    fact_count: int
    """How many facts they share."""
    facts: list[Passage]
    """The first few of those facts."""


@dataclass(frozen=True)
class Dimension:
    """One aspect of a node: those of its facts that share a neighbour."""

    name: str
    """The neighbour's name, or "other" for the facts that are left."""
    fact_count: int
    """How many facts it has."""
    facts: list[Passage]
    """The first few of those facts."""


@dataclass(frozen=True)
class FactSource:
    """A fact in its place."""

    passage: Passage
    """The fact itself."""
    before: list[Passage]
    """The facts just before it in its document."""
    after: list[Passage]
    """The facts just after it."""
    elsewhere: list[Passage]
    """The same words in other places of the snapshot."""
