"""The store's format: making a new store, and deciding whether an old one can be used."""

from __future__ import annotations

import secrets
from typing import TYPE_CHECKING

import sqlalchemy as sa

from synthyard.store.tables import all_tables
from synthyard.store.tables.identity import store_facts

if TYPE_CHECKING:
    from synthyard.store.database import Store

_SCHEMA_LOCK = 0x53594E54


def make_usable(store: Store) -> None:
    if not store.read(lambda connection: sa.inspect(connection).has_table(store_facts.name)):
        store.write(_create)


def _create(connection: sa.Connection) -> None:
    if connection.dialect.name == "postgresql":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_SCHEMA_LOCK)))
    if sa.inspect(connection).has_table(store_facts.name):
        return
    all_tables().create_all(connection)
    connection.execute(store_facts.insert().values(name="store_id", value=secrets.token_hex(4)))


def store_id(connection: sa.Connection) -> str:
    """A name for this store alone. It keeps stores that share one Hatchet apart."""
    query = sa.select(store_facts.c.value).where(store_facts.c.name == "store_id")
    return str(connection.execute(query).scalar_one())
