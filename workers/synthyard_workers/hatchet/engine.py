"""The `hatchet` entry point of `synthyard.engines`."""

from __future__ import annotations

import asyncio
import signal
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from hatchet_sdk import Hatchet

from synthyard.jobs.record import JobId, JobRecord
from synthyard.plugins.registry import PluginRegistry, load_default_plugins
from synthyard.pools.roster import is_served
from synthyard.settings import Settings
from synthyard.store.database import Store
from synthyard.store.versions import store_id
from synthyard_workers.hatchet.connection import check_reachable, client_config, quieten_sdk
from synthyard_workers.hatchet.sender import Sender
from synthyard_workers.hatchet.tasks import define_tasks, namespace


class HatchetEngine:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store
        self._senders: dict[str, Sender] = {}
        self._was_reached = False
        quieten_sdk()

    def check(self) -> None:
        # Once it is known to be there, a restart of Hatchet is no reason to refuse jobs.
        if not self._was_reached:
            check_reachable()
            self._was_reached = True

    def deliver(self, pool: str) -> None:
        """Send the first of the new jobs at once. The pool's workers send the rest."""
        # Hatchet learns a pool's tasks from its workers. The first one sends what has gathered.
        if self._store.read(is_served, pool):
            if pool not in self._senders:
                self._senders[pool] = Sender(self._store, pool)
            self._senders[pool].send_unsent()

    def serve(self, *, pool: str, slots: int, only_root_id: JobId | None = None) -> None:
        from synthyard_workers.hatchet.courier import Courier
        from synthyard_workers.worker import Worker

        self.check()
        worker = Worker(
            self._store,
            self._settings,
            load_default_plugins(),
            pool=pool,
            slots=slots,
            only_root_id=only_root_id,
        )
        courier = Courier(worker)
        worker.on_slot_freed = courier.nudge

        async def lifespan() -> AsyncGenerator[None, None]:
            await worker.start()
            courier.start()
            stop = _chain_to_stop_signals()

            async def drain_when_stopped() -> None:
                await stop.wait()
                await worker.drain(self._settings.drain_deadline)

            draining = asyncio.create_task(drain_when_stopped())
            yield
            stop.set()
            await draining

        hatchet = Hatchet(config=client_config(namespace(self._store.read(store_id), pool)))
        tasks = define_tasks(hatchet, courier.advance)
        hatchet.worker(
            worker.identity.id, slots=slots, workflows=list(tasks.values()), lifespan=lifespan
        ).start()

    @contextmanager
    def local_worker(
        self, job: JobRecord, registry: PluginRegistry
    ) -> Iterator[Callable[[], None]]:
        """The SDK's worker needs a main thread, so this one is a process."""
        from synthyard_workers.process import worker_process_for

        with worker_process_for(job, self._settings) as raise_if_dead:
            yield raise_if_dead


def _chain_to_stop_signals() -> asyncio.Event:
    """The SDK's handler waits for running tasks without end. Ours makes them end."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    sdk_handler = signal.getsignal(signal.SIGTERM)

    def handle(signal_number: int, frame: FrameType | None) -> None:
        if not stop.is_set() and callable(sdk_handler):
            loop.call_soon_threadsafe(stop.set)
            sdk_handler(signal_number, frame)

    for signal_number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(signal_number, handle)
    return stop
