"""A worker's share of delivery: sending what is unsent, and again what nobody claimed."""

from __future__ import annotations

import logging
import threading
import time

from synthyard.errors import UnavailableError
from synthyard.jobs import deliveries
from synthyard.jobs.queue import head_of_queue
from synthyard.jobs.record import JobId
from synthyard_workers.hatchet.sender import Sender
from synthyard_workers.worker import Worker

_log = logging.getLogger("synthyard")

_ROUND_SECONDS = 0.1
_AFTER_A_FAULT_SECONDS = 1.0


class Courier:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._store = worker.store
        self._route = (worker.identity.pool, worker.identity.only_root_id)
        self._sender = Sender(worker.store, *self._route)
        self._nudge = threading.Event()
        self._at_head_since: dict[JobId, float] = {}
        self._is_failing = False

    def start(self) -> None:
        threading.Thread(target=self._run, name="synthyard-courier", daemon=True).start()

    def nudge(self) -> None:
        """An attempt has ended, and may have queued its children or its parent."""
        self._nudge.set()

    async def advance(self, job_id: JobId) -> bool:
        """The body of every Hatchet task."""
        try:
            if await self._worker.advance(job_id):
                return True
            # The delivery is used up. If the job is still another's to do, it needs a new one.
            if self._worker.is_draining or self._worker.identity.only_root_id:
                await self._store.awrite(deliveries.mark_unsent, [job_id])
            else:
                await self._store.awrite(deliveries.mark_unsent_if_held, job_id)
        except UnavailableError as error:
            _log.warning("%s", error.cause)
        return False

    def _run(self) -> None:
        while not self._worker.is_draining:
            self._nudge.clear()
            try:
                self._round()
                self._is_failing = False
            except Exception as error:
                if not self._is_failing:
                    _log.warning("%s", error, exc_info=not isinstance(error, UnavailableError))
                self._is_failing = True
                time.sleep(_AFTER_A_FAULT_SECONDS)
            self._nudge.wait(_ROUND_SECONDS)

    def _round(self) -> None:
        if self._store.read(deliveries.has_unsent, *self._route) and self._sender.send_unsent():
            self._nudge.set()
        if (free_slots := self._worker.free_slots) <= 0:
            self._at_head_since.clear()
            return
        head = self._store.read(head_of_queue, self._worker.claimant, free_slots)
        moment = time.monotonic()
        self._at_head_since = {job_id: self._at_head_since.get(job_id, moment) for job_id in head}
        idle_for = {job_id: moment - since for job_id, since in self._at_head_since.items()}
        if idle_for and max(idle_for.values()) >= deliveries.SHORTEST_RESEND_SECONDS:
            self._sender.send(self._store.write(deliveries.take_overdue, idle_for))
