"""The engine for one machine: workers claim jobs straight from the store."""

from __future__ import annotations

import asyncio
import signal
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from synthyard.errors import UnavailableError
from synthyard.jobs.queue import head_of_queue
from synthyard.jobs.record import JobId, JobRecord
from synthyard.plugins.registry import PluginRegistry, load_default_plugins
from synthyard.settings import Settings
from synthyard.store.database import Store

if TYPE_CHECKING:
    from synthyard_workers.worker import Worker

_SHORTEST_POLL = 0.01
_LONGEST_POLL = 0.1
# Someone who presses Ctrl-C shouldn't wait for a slow model call.
LOCAL_DRAIN_SECONDS = 3.0


class EmbeddedEngine:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store

    def check(self) -> None:
        """The store is all that it needs, and that is open."""

    def deliver(self, pool: str) -> None:
        """Workers watch the store themselves."""

    def serve(self, *, pool: str, slots: int, only_root_id: JobId | None = None) -> None:
        async def until_signalled() -> None:
            stop = asyncio.Event()
            for signal_number in (signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(signal_number, stop.set)
            worker = self._worker(load_default_plugins(), pool, slots, only_root_id)
            await work(worker, stop.wait(), self._settings.drain_deadline)

        asyncio.run(until_signalled())

    @contextmanager
    def local_worker(
        self, job: JobRecord, registry: PluginRegistry
    ) -> Iterator[Callable[[], None]]:
        worker = self._worker(registry, job.pool, self._settings.slots, job.root_id)
        with worker_in_thread(worker) as raise_if_dead:
            yield raise_if_dead

    def _worker(
        self, registry: PluginRegistry, pool: str, slots: int, only_root_id: JobId | None
    ) -> Worker:
        from synthyard_workers.worker import Worker

        return Worker(
            self._store, self._settings, registry, pool=pool, slots=slots, only_root_id=only_root_id
        )


async def work(worker: Worker, until: Awaitable[object], drain_deadline: float) -> None:
    """Serve the worker's pool until `until` is done, and then drain."""
    stopped = asyncio.ensure_future(until)
    nudge = asyncio.Event()
    worker.on_slot_freed = nudge.set
    stopped.add_done_callback(lambda _: nudge.set())
    await worker.start()
    try:
        busy_at = time.monotonic()
        while not stopped.done():
            nudge.clear()
            with suppress(UnavailableError):
                if await _has_work(worker) and await worker.fill_slots():
                    busy_at = time.monotonic()
                    continue
            idle_for = time.monotonic() - busy_at
            with suppress(TimeoutError):
                async with asyncio.timeout(min(max(idle_for / 200, _SHORTEST_POLL), _LONGEST_POLL)):
                    await nudge.wait()
    finally:
        await worker.drain(drain_deadline)


async def _has_work(worker: Worker) -> bool:
    # A read, so that an idle worker never takes the write lock.
    return worker.free_slots > 0 and bool(
        await worker.store.aread(head_of_queue, worker.claimant, 1)
    )


@contextmanager
def worker_in_thread(worker: Worker) -> Iterator[Callable[[], None]]:
    """Run a worker beside the caller. The function raises what ended it, if something did."""
    stop: Future[None] = Future()
    faults: list[BaseException] = []

    async def until_stopped() -> None:
        await work(worker, asyncio.wrap_future(stop), LOCAL_DRAIN_SECONDS)

    def run() -> None:
        try:
            asyncio.run(until_stopped())
        except BaseException as fault:
            faults.append(fault)

    def raise_if_dead() -> None:
        if faults:
            raise faults[0]

    thread = threading.Thread(target=run, name="synthyard-worker", daemon=True)
    thread.start()
    try:
        yield raise_if_dead
    finally:
        if not stop.cancelled():
            stop.set_result(None)
        thread.join(3 * LOCAL_DRAIN_SECONDS)
