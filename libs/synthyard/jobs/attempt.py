"""One attempt at a job: the only way that running work writes to the store."""

from __future__ import annotations

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Concatenate, NoReturn, ParamSpec, TypeAlias, TypeVar

import sqlalchemy as sa

from synthyard.errors import UnavailableError
from synthyard.events.logger import EventLogger, event_logger
from synthyard.events.record import PENDING_EVENTS
from synthyard.jobs.record import JobRecord
from synthyard.settings import Settings
from synthyard.store.database import Store
from synthyard.store.rows import Rows, write_all
from synthyard.store.tables.jobs import jobs

P = ParamSpec("P")
T = TypeVar("T")

# The last transaction of an attempt. It moves the job out of `running`.
Ending: TypeAlias = Callable[[sa.Connection, JobRecord], None]

_DEFER_SECONDS = 0.1
# A paid reply may be in hand, so an attempt sits out a restart of the store.
_OUTAGE_PATIENCE = 120.0

_HOLDS_LEASE = (
    jobs.c.id == sa.bindparam("job_id"),
    jobs.c.attempt == sa.bindparam("number"),
    jobs.c.status == "running",
)
_SQLITE_FENCE = sa.select(jobs.c.id).where(*_HOLDS_LEASE)
_POSTGRES_FENCE = (
    sa.select(sa.cast(sa.func.pg_current_xact_id(), sa.Text))
    .where(*_HOLDS_LEASE)
    .with_for_update(key_share=True)
)
# With no row it divides by zero, which keeps the statements sent after it from running.
_FAILING_FENCE = sa.select(sa.func.pg_current_xact_id(), sa.text("1 / count(*)")).select_from(
    _POSTGRES_FENCE.subquery()
)


class LeaseLost(asyncio.CancelledError):
    """The job was cancelled, timed out or given to another attempt. This one must stop."""


class Attempt:
    """Holds a job's lease. Make it inside the task that runs the job."""

    def __init__(self, store: Store, settings: Settings, job: JobRecord) -> None:
        self.store = store
        self.settings = settings
        self.job = job
        self.number = job.attempt
        self.events: EventLogger = event_logger(self.defer, **job.event_fields)
        self.ending: Ending | None = None
        self.lost = False
        # Set by the worker on SIGTERM, to the ending that hands the job on.
        self.drain: Ending | None = None
        self._loop = asyncio.get_running_loop()
        self._task = asyncio.current_task()
        # Rows, and events.
        self._deferred: deque[Rows | dict[str, Any]] = deque()
        self._flush: asyncio.Task[None] | None = None
        self._writes_under_way = 0
        self._write_turn = threading.Lock()

    async def read(
        self, query: Callable[Concatenate[sa.Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        reading = partial(self.store.read, query, *args, **kwargs)
        return await self.store.in_thread(partial(self._through_outages, reading))

    def read_own_writes(self, query: Callable[[sa.Connection], T]) -> T:
        """A blocking `read` that also sees what is still deferred."""
        if self._deferred:
            self.put_blocking()
        return self._through_outages(partial(self.store.read, query))

    async def write(
        self, change: Callable[Concatenate[sa.Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Commit `change`, after all that was deferred, if this attempt still holds the lease.

        `change` may run more than once, but takes effect once.
        """
        return await self._write_in_thread(partial(self.write_blocking, change, *args, **kwargs))

    def write_blocking(
        self, change: Callable[Concatenate[sa.Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """`write`, for code that already runs in a thread."""
        with self._write_turn:
            return self._write_once(lambda connection: change(connection, *args, **kwargs))

    async def put(self, *changes: Rows) -> None:
        """A cheaper `write`, for changes that read nothing."""
        await self._write_in_thread(partial(self.put_blocking, *changes))

    def put_blocking(self, *changes: Rows) -> None:
        with self._write_turn:
            self._write_once(partial(write_all, changes=changes), same_as=changes)

    def defer(self, change: Rows | dict[str, Any]) -> None:
        """Have rows or an event ride with the next write, which comes within 0.1 s."""
        self._deferred.append(change)
        if self._flush is None and not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._start_flush)

    async def end(self, ending: Ending) -> NoReturn:
        """Stop the attempt from any depth, and have the worker commit `ending`.

        It cancels the job's task, so no `except Exception` in an agent can swallow it.
        """
        self.stop(ending)
        await asyncio.sleep(0)
        raise asyncio.CancelledError

    async def step_boundary(self) -> None:
        """Say that all work so far is stored. A draining worker hands the job on here."""
        if self.drain:
            await self.end(self.drain)

    def stop(self, ending: Ending | None = None) -> None:
        """Cancel the job's task from any thread. With no ending, the lease counts as lost."""
        if self.ending or self.lost:
            return
        self.ending, self.lost = ending, ending is None
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._cancel_task)

    def detach(self) -> None:
        """The workflow is over: a late `stop` must not cancel the last write."""
        self._task = None

    def discard_deferred(self) -> None:
        """Give up what is deferred, so that a change that can't be stored doesn't block the end."""
        with self._write_turn:
            self._deferred.clear()

    def _cancel_task(self) -> None:
        if self._task:
            self._task.cancel()

    async def _write_in_thread(self, work: Callable[[], T]) -> T:
        self._writes_under_way += 1
        try:
            return await self.store.in_thread(work)
        finally:
            self._writes_under_way -= 1

    def _start_flush(self) -> None:
        if self._flush is None and self._task:
            self._flush = self._loop.create_task(self._flush_soon())

    async def _flush_soon(self) -> None:
        try:
            await asyncio.sleep(_DEFER_SECONDS)
            while self._writes_under_way:
                await asyncio.sleep(_DEFER_SECONDS)
        finally:
            self._flush = None
        if self._deferred and self._task:
            # A fault leaves the work deferred, and the next write raises it where it is handled.
            await asyncio.gather(self.put(), return_exceptions=True)

    def _write_once(
        self, change: Callable[[sa.Connection], T], same_as: Sequence[Rows] | None = None
    ) -> T:
        is_sqlite = self.store.is_sqlite
        lease = {"job_id": self.job.id, "number": self.number}
        riders = self._deferred.copy()
        rows = [rider for rider in riders if isinstance(rider, Rows)]
        events = [rider for rider in riders if isinstance(rider, dict)]
        sent: list[tuple[str, Any]] = []

        def fenced(connection: sa.Connection) -> Any:
            # A connection can break during COMMIT. Postgres knows whether that one took effect.
            if sent and not is_sqlite and _was_committed(connection, sent[-1][0]):
                return sent[-1][1]
            fence = _SQLITE_FENCE if is_sqlite else _POSTGRES_FENCE
            transaction_id = connection.execute(fence, lease).scalar()
            if transaction_id is None:
                self.stop()
                raise LeaseLost
            connection.info[PENDING_EVENTS] += events
            write_all(connection, rows)
            sent.append((transaction_id, change(connection)))
            return sent[-1][1]

        def commit() -> Any:
            if same_as is not None and not sent:
                fence = Rows(_SQLITE_FENCE if is_sqlite else _FAILING_FENCE, [lease])
                if self.store.try_shortcut(
                    fence, [*rows, *same_as], events, lambda id: sent.append((id, None))
                ):
                    return None
            return self.store.write(fenced)

        result: T = self._through_outages(commit)
        for _ in riders:
            self._deferred.popleft()
        return result

    def _through_outages(self, work: Callable[[], T]) -> T:
        give_up_at = time.monotonic() + _OUTAGE_PATIENCE
        while True:
            try:
                return work()
            except UnavailableError:
                if self.lost or time.monotonic() > give_up_at:
                    raise
                time.sleep(0.2)


def _was_committed(connection: sa.Connection, transaction_id: str) -> bool:
    # After a crash Postgres may have forgotten the id, and refuses it as one of the future.
    query = sa.text(
        "SELECT CASE WHEN CAST(:id AS xid8) < pg_current_xact_id()"
        " THEN pg_xact_status(CAST(:id AS xid8)) END"
    )
    status = connection.execute(query, {"id": transaction_id}).scalar()
    if status == "in progress":
        raise UnavailableError("An earlier write is still being decided.", "Try again.")
    return bool(status == "committed")
