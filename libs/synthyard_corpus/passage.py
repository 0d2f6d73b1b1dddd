"""A span of a source, which is what a citation points to."""

from __future__ import annotations

from datetime import datetime

from pydantic import BaseModel, ConfigDict

# The most characters of white space between two paragraphs.
_WIDEST_BREAK = 10


class Passage(BaseModel):
    """A span of a source. A job keeps its own copy, so a citation outlives the source."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    # The document's id in its corpus, or an outside source's address.
    document_id: str
    # The document's title.
    title: str
    # Where a reader finds it, such as "page 3" or a section's heading.
    locator: str
    # The source's own words.
    quote: str
    # The heading that the quote stands under.
    heading: str | None = None
    # Earlier words that the quote needs: its table's header, its list's lead-in, or the
    # sentence that its "it" points to.
    context: str | None = None
    # The quote's place in the text that was read from the source, in characters.
    start: int | None = None
    end: int | None = None
    # The hash of the source as it was read, by which a later edit is noticed.
    source_sha256: str | None = None
    # The corpus that holds it, or None for an outside source.
    corpus: str | None = None
    # An outside source's address, and when it was fetched.
    uri: str | None = None
    retrieved_at: datetime | None = None

    @property
    def identity(self) -> tuple[str | None, str, int | None, str]:
        return (self.corpus, self.document_id, self.start, self.quote)

    def follows(self, other: Passage) -> bool:
        """Whether it comes right after the other, in the same document."""
        gap = (self.start or 0) - (other.end or 0)
        return self.document_id == other.document_id and 0 <= gap <= _WIDEST_BREAK
