"""Single faults at full length and with the default settings.

Usage: python -m benchmarks.durability CHECK… [--engine embedded|hatchet]…

`recovery` compares with Hatchet alone when HATCHET_CLIENT_TOKEN is set. `partition` and `disk`
make network namespaces and mount a tmpfs, so they need root.
"""

import argparse
import json
import os
import secrets
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.support.chaos.disks import fill_the_disk, make_read_only
from tests.support.chaos.partition import cut_one_host_off
from tests.support.chaos.rig import Rig, family_of, send
from tests.support.chaos.trials import (
    enqueue_hard_work,
    kill_process,
    repeats_after_sigterm,
    seconds_until_running_again,
)
from tests.support.postgres import Postgres
from tests.support.yard import eventually

MODEL = "anthropic:claude-sonnet-4-5"
LONG_CALL_SECONDS, LONG_STEP_SECONDS = 180, 30
# Hatchet's listener is a process of its own, which takes a while to connect.
SETTLING_SECONDS = 6


@contextmanager
def two_hosts(engine, **settings):
    with ExitStack() as stack:
        url = stack.enter_context(Postgres()).new_database() if engine == "hatchet" else None
        rig = stack.enter_context(Rig(engine, url, **settings))
        for host in [rig.start_host(1, 8) for _ in range(2)]:
            host.await_workers(1)
        yield rig


def hatchet_alone():
    """Seconds from kill -9 of a plain worker until its task runs on the other one."""
    from hatchet_sdk import Hatchet

    from benchmarks.hatchet_alone import endless_task

    name = f"alone-{secrets.token_hex(4)}"
    with tempfile.NamedTemporaryFile() as notes, tempfile.TemporaryFile("w+") as log:
        command = [sys.executable, "-u", "-m", "benchmarks.hatchet_alone", name, notes.name]
        peers = [subprocess.Popen(command, stdout=log, stderr=log) for _ in range(2)]
        try:
            said = Path(f"/dev/fd/{log.fileno()}")
            eventually(lambda: said.read_text().count("waiting for tasks") == 2)
            time.sleep(SETTLING_SECONDS)
            endless_task(Hatchet(), name, notes.name).run(wait_for_result=False)
            (pid,) = eventually(lambda: Path(notes.name).read_text().split())
            send(family_of(int(pid)), signal.SIGKILL)
            killed_at = time.monotonic()
            eventually(lambda: len(Path(notes.name).read_text().split()) > 1, seconds=170)
            return round(time.monotonic() - killed_at, 2)
        finally:
            for peer in peers:
                send(family_of(peer.pid), signal.SIGKILL)
                peer.wait()


def recovery(engine):
    def timed(strike, processes, runs):
        seconds = []
        for _ in range(runs):
            for host in rig.hosts:
                if host.process.poll() is not None:
                    host.start()
            eventually(lambda: [p.supervisors for p in rig.client.pools()] == [2])
            rig.client.scale("default", processes)
            eventually(lambda: len(rig.client.workers()) == processes)
            time.sleep(SETTLING_SECONDS if engine == "hatchet" else rig.settings.lease)
            seconds.append(seconds_until_running_again(rig, strike))
        return {"median": round(statistics.median(seconds), 2), "worst": round(max(seconds), 2)}

    with two_hosts(engine) as rig:
        return {
            "worker": timed(kill_process, 2, runs=3),
            "only_worker": timed(kill_process, 1, runs=3),
            "host": timed(lambda worker: rig.host_of(worker).kill(), 2, runs=3),
        }


def long_steps(engine):
    with two_hosts(engine, model=MODEL) as rig:
        job_id, question, gate = rig.job_in_mid_call()
        called_at = time.monotonic()
        figures = {}
        for kind in ("block_the_loop", "compute_holding_the_gil"):
            hard_id, runs = enqueue_hard_work(rig, kind, LONG_STEP_SECONDS)
            began_at = time.monotonic()
            outcome = rig.outcome(hard_id, timeout=600)
            figures[kind] = [*outcome, len(runs()), round(time.monotonic() - began_at)]
        time.sleep(max(called_at + LONG_CALL_SECONDS - time.monotonic(), 0))
        gate.set()
        figures["long_call"] = [*rig.outcome(job_id), rig.model.calls_for(question)]
        figures["longest_call_seconds"] = max(e["seconds"] for e in rig.events("model.call"))
        figures["workers_lost"] = len(rig.events("worker.lost"))
        figures["sigterm_handed_on"], figures["sigterm_repeats"] = repeats_after_sigterm(rig, 16)
        return figures


def partition(engine):
    return cut_one_host_off(engine, job_count=8, away_seconds=40)


def disk(engine):
    return {"full": fill_the_disk(engine), "read_only": make_read_only(engine)}


CHECKS = {check.__name__: check for check in (recovery, long_steps, partition, disk)}


def report(name, figures):
    print(json.dumps({"check": name, **figures, "load": round(os.getloadavg()[0], 1)}), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("checks", nargs="+", choices=list(CHECKS))
    parser.add_argument("--engine", action="append", choices=["embedded", "hatchet"])
    options = parser.parse_args()
    has_hatchet = bool(os.environ.get("HATCHET_CLIENT_TOKEN"))
    for name in options.checks:
        if name == "recovery" and has_hatchet:
            report(name, {"engine": "Hatchet alone", "seconds": hatchet_alone()})
        for engine in options.engine or ["embedded", "hatchet"][: 1 + has_hatchet]:
            report(name, {"engine": engine, **CHECKS[name](engine)})


if __name__ == "__main__":
    main()
