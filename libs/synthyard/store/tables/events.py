"""The log of the whole yard."""

import sqlalchemy as sa

from synthyard.store.schema import Json, Moment, Serial, Text, metadata

events = sa.Table(
    "events",
    metadata,
    sa.Column("id", Serial, primary_key=True),
    sa.Column("at", Moment, nullable=False),
    sa.Column("event", Text, nullable=False),
    sa.Column("level", Text, nullable=False),
    sa.Column("job_id", Text),
    sa.Column("fields", Json, nullable=False),
    sa.Index(None, "job_id", "id"),
    sa.Index(None, "event", "id"),
    # An id is never used twice, even after pruning: followers hold it as their place.
    sqlite_autoincrement=True,
)
