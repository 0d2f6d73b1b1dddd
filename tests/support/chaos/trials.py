"""Single faults, each with what must hold after it. Tests assert on them; benchmarks time them."""

import signal
import time

import psutil

from synthyard import JobSpec
from tests.support.chaos.rig import CORPUS, is_gone
from tests.support.yard import eventually


def seconds_until_running_again(rig, strike, **options):
    """`strike(worker)` kills a worker in mid-call. Only that call may be made again."""
    job_id, question, gate = rig.job_in_mid_call(**options)
    worker = rig.worker_of(job_id)
    struck_at = time.monotonic()
    strike(worker)
    eventually(lambda: rig.status(job_id).attempts == 2)
    seconds = time.monotonic() - struck_at
    eventually(lambda: rig.model.calls[question, 1] == 2)
    gate.set()
    assert rig.outcome(job_id) == ("succeeded", 2)
    assert rig.model.calls_for(question) == [1, 2, 1]
    return seconds


def kill_process(worker):
    psutil.Process(worker.pid).kill()


def repeats_after_sigterm(rig, job_count, **options):
    """SIGTERM to a supervisor with calls under way, which end within its deadline.

    Another supervisor must serve the pool. Gives the jobs handed on, and the calls repeated.
    """
    held = [rig.job_in_mid_call(**options) for _ in range(job_count)]
    host = rig.host_of(rig.worker_of(held[0][0]))
    family, own = host.family, {worker.worker_id for worker in host.workers()}
    handed_on = [job_id for job_id, _, _ in held if rig.status(job_id).worker_id in own]
    host.process.send_signal(signal.SIGTERM)
    eventually(lambda: all(worker.draining for worker in host.workers()))
    for _, _, gate in held:
        gate.set()
    assert host.process.wait(120) == 0
    assert all(map(is_gone, family))
    for job_id, _, _ in held:
        assert rig.outcome(job_id) == ("succeeded", 1 + (job_id in handed_on))
    calls = sum(sum(rig.model.calls_for(question)) for _, question, _ in held)
    return len(handed_on), calls - job_count * rig.model.steps


def enqueue_hard_work(rig, kind, seconds, **options):
    """The job's id, and a function that gives the pids that have begun its step."""
    notes = rig.folder / f"runs-{time.monotonic_ns()}"
    notes.touch()
    spec = JobSpec(
        question=f"{kind} {seconds} {notes}", corpus=CORPUS, provider="hard-work", **options
    )
    return rig.client.enqueue(spec).job_id, lambda: notes.read_text().split()
