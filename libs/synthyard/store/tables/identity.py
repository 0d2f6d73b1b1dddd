"""Facts about the store itself."""

import sqlalchemy as sa

from synthyard.store.schema import Text, metadata

store_facts = sa.Table(
    "store_facts",
    metadata,
    sa.Column("name", Text, primary_key=True),
    sa.Column("value", Text, nullable=False),
)
