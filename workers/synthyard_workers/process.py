"""A worker as a process of its own: starting one, and being one."""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from synthyard.engines import load_engine
from synthyard.errors import LastingFault, SynthyardError
from synthyard.events.record import public_event
from synthyard.events.render import line_renderer
from synthyard.jobs.record import JobId, JobRecord
from synthyard.settings import Settings
from synthyard.store.database import Store
from synthyard_workers.embedded import LOCAL_DRAIN_SECONDS


@dataclass(frozen=True, kw_only=True)
class Orders:
    """Passed through a pipe, since the settings hold the database's password."""

    settings: Settings
    pool: str
    slots: int
    only_root_id: JobId | None = None


def start_worker_process(orders: Orders) -> subprocess.Popen[bytes]:
    """The process leads a group of its own, and ends it when the caller's end of the pipe closes."""
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import main; main()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    )
    assert process.stdin
    pickle.dump(orders, process.stdin)
    process.stdin.flush()
    return process


def stop_worker_process(process: subprocess.Popen[bytes], deadline: float) -> None:
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(deadline)
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    if process.stdin:
        process.stdin.close()


@contextmanager
def worker_process_for(job: JobRecord, settings: Settings) -> Iterator[Callable[[], None]]:
    """A worker for one job and its children. The function raises if it has died."""
    settings = settings.model_copy(update={"drain_deadline": LOCAL_DRAIN_SECONDS})
    process = start_worker_process(
        Orders(settings=settings, pool=job.pool, slots=settings.slots, only_root_id=job.root_id)
    )

    def raise_if_dead() -> None:
        if process.poll() is not None:
            raise LastingFault(
                f"The worker for the job {job.id} ended with status {process.returncode}.",
                f"The job is kept. `synthyard wait {job.id} --work` goes on with it.",
            )

    try:
        yield raise_if_dead
    finally:
        stop_worker_process(process, 3 * LOCAL_DRAIN_SECONDS)


def main() -> None:
    os.environ.setdefault("LANGGRAPH_STRICT_MSGPACK", "true")
    orders: Orders = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    try:
        store = Store.open(orders.settings)
        if not orders.only_root_id:
            render = line_renderer(sys.stderr)
            store.echo = lambda row: print(
                render(public_event(row)) + "\n", end="", file=sys.stderr
            )
        engine = load_engine(orders.settings, store)
        engine.serve(pool=orders.pool, slots=orders.slots, only_root_id=orders.only_root_id)
    except SynthyardError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)


def _die_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.killpg(0, signal.SIGKILL)
