"""Worker processes. A worker's row carries the lease on all of its attempts."""

import sqlalchemy as sa

from synthyard.store.schema import Moment, Text, metadata

workers = sa.Table(
    "workers",
    metadata,
    sa.Column("id", Text, primary_key=True),
    sa.Column("pool", Text, nullable=False),
    sa.Column("host", Text, nullable=False),
    sa.Column("pid", sa.Integer, nullable=False),
    sa.Column("slots", sa.Integer, nullable=False),
    sa.Column("version", Text, nullable=False),
    # Set for a worker that a client started for one job and its children.
    sa.Column("only_root_id", Text),
    sa.Column("draining", sa.Boolean, nullable=False, default=False),
    sa.Column("started_at", Moment, nullable=False),
    sa.Column("lease_until", Moment, nullable=False),
)
