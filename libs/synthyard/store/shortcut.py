"""A transaction of `Rows`, sent through the driver itself.

An agent commits four times for each model call. Statement by statement, that costs as much as
the agent does. Here it is one exchange and the commit. No fault is explained here: the caller
goes the usual way instead, and meets it again.
"""

from __future__ import annotations

import select
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from synthyard.store.drivers import begin_immediate
from synthyard.store.rows import Rows

if TYPE_CHECKING:
    from psycopg.pq.abc import PGconn, PGresult

_PREPARED = "synthyard.prepared"
_Statement = tuple[str, list[list[Any]]]


def commit_rows(
    connection: sa.Connection,
    fence: Rows,
    changes: Sequence[Rows],
    before_commit: Callable[[str], None],
) -> bool:
    """Whether the changes are known to be committed. They are only if `fence` finds a row.

    On Postgres, `fence` must fail if it finds none, and give the transaction's id.
    `before_commit` gets that, so that an unheard commit can be looked up.
    """
    dialect = connection.dialect.name
    statements = [each.for_driver(dialect) for each in (fence, *changes) if each.rows]
    if dialect == "sqlite":
        return _on_sqlite(connection, statements)
    is_committed = False
    try:
        is_committed = _on_postgres(connection, statements, before_commit)
    finally:
        # A new connection has no open transaction, and no prepared statement that is gone.
        if not is_committed:
            connection.invalidate()
    return is_committed


def _on_sqlite(connection: sa.Connection, statements: Sequence[_Statement]) -> bool:
    driver = connection.connection.driver_connection
    assert isinstance(driver, sqlite3.Connection)
    (fence, (lease,)), *changes = statements
    begin_immediate(connection)
    try:
        with closing(driver.cursor()) as cursor:
            if not cursor.execute(fence, lease).fetchall():
                return False
            for sql, rows in changes:
                cursor.executemany(sql, rows)
        driver.commit()
    except sqlite3.Error:
        return False
    finally:
        driver.rollback()
    return True


def _on_postgres(
    connection: sa.Connection,
    statements: Sequence[_Statement],
    before_commit: Callable[[str], None],
) -> bool:
    import psycopg
    from psycopg.pq import ExecStatus

    driver = connection.connection.driver_connection
    assert isinstance(driver, psycopg.Connection)
    wire, prepared = driver.pgconn, connection.info.setdefault(_PREPARED, {})
    try:
        results = _exchange(wire, prepared, [("BEGIN", [[]]), *statements])
        if any(r.status not in (ExecStatus.COMMAND_OK, ExecStatus.TUPLES_OK) for r in results):
            return False
        fenced = next(result for result in results if result.status == ExecStatus.TUPLES_OK)
        before_commit((fenced.get_value(0, 0) or b"").decode())
        return wire.exec_(b"COMMIT").command_status == b"COMMIT"
    except psycopg.Error:
        return False


def _exchange(
    wire: PGconn, prepared: dict[str, bytes], statements: Sequence[_Statement]
) -> list[PGresult]:
    """Send all the statements in one pipeline. After one that fails, the rest are skipped."""
    from psycopg.pq import ExecStatus

    wire.enter_pipeline_mode()
    expected = 0
    for sql, rows in statements:
        if sql not in prepared:
            prepared[sql] = f"synthyard_{len(prepared)}".encode()
            wire.send_prepare(prepared[sql], sql.encode())
            expected += 1
        for row in rows:
            is_binary = [int(isinstance(value, memoryview)) for value in row]
            wire.send_query_prepared(prepared[sql], list(map(_as_sent, row)), is_binary)
        expected += len(rows)
    wire.pipeline_sync()
    results = []
    # libpq ends each statement's result with a None.
    for _ in range(2 * expected + 1):
        _await_result(wire)
        if result := wire.get_result():
            results.append(result)
    if results and results[-1].status == ExecStatus.PIPELINE_SYNC:
        results.pop()
    wire.exit_pipeline_mode()
    return results


def _await_result(wire: PGconn) -> None:
    """`get_result` would wait with the GIL held, and so stop every other job."""
    while (is_sending := wire.flush()) or wire.is_busy():
        socket = select.poll()
        socket.register(wire.socket, select.POLLIN | (select.POLLOUT if is_sending else 0))
        socket.poll()
        wire.consume_input()


def _as_sent(value: object) -> bytes | memoryview | None:
    return value if value is None or isinstance(value, memoryview) else str(value).encode()
