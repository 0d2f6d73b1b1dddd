"""Real supervisors on both engines. The tests share one yard, since starting one takes seconds."""

import json
import os
import signal
import socket
import time

import httpx
import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.chaos.rig import Rig, family_of, is_gone, send
from tests.support.chaos.trials import (
    enqueue_hard_work,
    kill_process,
    repeats_after_sigterm,
    seconds_until_running_again,
)
from tests.support.yard import eventually

LEASE = 3


@pytest.fixture(scope="module", params=["embedded", "hatchet"])
def shared_rig(request):
    url = None
    if request.param == "hatchet":
        if not os.environ.get("HATCHET_CLIENT_TOKEN"):
            pytest.skip("HATCHET_CLIENT_TOKEN is not set, so there is no Hatchet server")
        url = request.getfixturevalue("postgres").new_database()
    settings = {"lease": LEASE, "max_attempts": 3, "drain_deadline": 120, "scale_down_after": 0.5}
    with Rig(request.param, url, **settings) as rig:
        rig.start_host()
        rig.start_host()
        yield rig


@pytest.fixture
def rig(shared_rig):
    """Two supervisors of one process each."""
    for host in shared_rig.hosts[:2]:
        if host.process.poll() is not None:
            host.start()
    for host in shared_rig.hosts[:2]:
        host.await_workers(1)
    return shared_rig


def metrics_of(host):
    families = text_string_to_metric_families(httpx.get(f"{host.url}/metrics", timeout=60).text)
    return {
        (sample.name, *sorted(sample.labels.values())): sample.value
        for family in families
        for sample in family.samples
    }


def test_metrics_show_the_queue_the_slots_and_the_spend(rig):
    host = rig.hosts[0]
    before = metrics_of(host)
    held = [rig.job_in_mid_call() for _ in range(8)]
    queued = rig.enqueue(rig.new_question())
    during = metrics_of(host)
    assert during["synthyard_slots_busy", "default"] == during["synthyard_slots", "default"] == 8
    assert during["synthyard_queue_depth", "default"] == 1
    assert during["synthyard_queue_age_seconds", "default"] > 0
    for _, _, gate in held:
        gate.set()
    done = rig.client.wait_many([queued, *(job_id for job_id, _, _ in held)])

    def growth(name, label=None):
        keys = [key for key in metrics_of(host).items() if key[0][0] == name]
        return sum(value - before.get(key, 0) for key, value in keys if label in (None, *key))

    eventually(lambda: growth("synthyard_tokens_total") == sum(job.tokens for job in done) > 0)
    assert growth("synthyard_agent_launches_total", "true") == 9
    assert growth("synthyard_agent_launches_total", "false") == 0


def test_health_and_readiness_are_served_on_loopback_only(rig):
    host = rig.hosts[0]
    assert httpx.get(f"{host.url}/healthz", timeout=60).status_code == 200
    eventually(lambda: httpx.get(f"{host.url}/readyz", timeout=60).status_code == 200)
    sockets = [found for process in host.family for found in process.net_connections()]
    assert [found.laddr.ip for found in sockets if found.status == "LISTEN"] == ["127.0.0.1"]


def test_scale_shares_the_processes_among_the_supervisors(rig):
    assert rig.run("scale", "default", 3)[0] == 0
    eventually(lambda: sorted(len(host.workers()) for host in rig.hosts[:2]) == [1, 2])
    listed = [json.loads(line) for line in rig.run("workers", "--json")[1].splitlines()]
    assert [(w["pool"], w["host"], w["slots"], w["busy"]) for w in listed] == [
        ("default", socket.gethostname(), 4, 0)
    ] * 3
    rig.client.scale("default", 0)
    eventually(lambda: not rig.client.workers())
    job_id = rig.enqueue(rig.new_question())
    assert "No worker serves" in rig.status(job_id).note
    rig.client.scale("default", None)
    assert rig.outcome(job_id) == ("succeeded", 1)


def test_a_killed_worker_is_reported_and_replaced(rig):
    victims = []
    seconds_until_running_again(rig, lambda worker: (victims.append(worker), kill_process(worker)))
    (lost,) = rig.events("worker.lost", worker_id=victims[0].worker_id)
    assert lost["cause"] == "it was killed by SIGKILL"
    eventually(lambda: len(rig.client.workers()) == 2)


def test_a_frozen_worker_is_killed(rig):
    frozen = []

    def freeze(worker):
        frozen.extend(family_of(worker.pid))
        send(frozen, signal.SIGSTOP)

    seconds_until_running_again(rig, freeze)
    eventually(lambda: all(map(is_gone, frozen)))


def test_a_step_that_holds_the_gil_keeps_its_lease(rig):
    job_id, runs = enqueue_hard_work(rig, "sleep_holding_the_gil", 2 * LEASE + 1)
    assert rig.outcome(job_id) == ("succeeded", 1)
    assert len(runs()) == 1


def test_a_job_that_keeps_killing_its_worker_fails_alone(rig):
    neighbours = [rig.job_in_mid_call() for _ in range(3)]
    job_id, runs = enqueue_hard_work(rig, "kill_the_worker", 0)
    eventually(lambda: len(runs()) >= 2)
    for _, _, gate in neighbours:
        gate.set()
    assert rig.outcome(job_id) == ("failed", 3)
    assert rig.status(job_id).error_kind == "worker_lost"
    assert [rig.outcome(neighbour)[0] for neighbour, _, _ in neighbours] == ["succeeded"] * 3


def test_sigterm_hands_jobs_on_and_repeats_no_call(rig):
    handed_on, repeated_calls = repeats_after_sigterm(rig, 3)
    assert handed_on > 0
    assert repeated_calls == 0


def test_no_descendant_outlives_a_killed_supervisor(shared_rig):
    job_id, runs = enqueue_hard_work(shared_rig, "start_a_daemon_and_hang", 600)
    worker = psutil.Process(int(eventually(runs)[0]))
    eventually(lambda: "sleep" in [child.name() for child in worker.children(recursive=True)])
    host = shared_rig.host_of(worker)
    family = host.family
    shared_rig.client.cancel(job_id)
    host.process.kill()
    host.process.wait()
    eventually(lambda: all(map(is_gone, family)))


def test_a_range_follows_the_queue_and_a_second_ctrl_c_stops_at_once(shared_rig):
    rig, host = shared_rig, shared_rig.start_host("0:2", 1, pool="elastic")
    eventually(lambda: httpx.get(f"{host.url}/readyz", timeout=60).status_code == 200)
    assert host.workers() == []
    held = [rig.job_in_mid_call(pool="elastic") for _ in range(2)]
    third = rig.enqueue(rig.new_question(), pool="elastic")
    assert len(host.workers()) == 2
    held[0][2].set()
    assert rig.outcome(third) == ("succeeded", 1)
    assert [worker.busy for worker in host.await_workers(1)] == [1]

    family = host.family
    host.process.send_signal(signal.SIGINT)
    eventually(lambda: httpx.get(f"{host.url}/readyz", timeout=60).status_code == 503)
    host.process.send_signal(signal.SIGINT)
    host.process.wait(60)
    assert all(map(is_gone, family))
    assert rig.status(held[1][0]).status == "queued"


def test_a_rate_limit_holds_across_hosts(shared_rig, monkeypatch):
    rig, arrivals = shared_rig, []
    limit = {"SYNTHYARD_RATE_LIMITS": json.dumps({"ollama": 60})}
    hosts = [rig.start_host(1, 1, pool="limited", **limit) for _ in range(2)]
    for host in hosts:
        host.await_workers(1)
    monkeypatch.setattr(rig.model, "delay", lambda _: arrivals.append(time.monotonic()) or 0)
    job_ids = [rig.enqueue(rig.new_question(), pool="limited") for _ in hosts]
    assert [rig.outcome(job_id) for job_id in job_ids] == [("succeeded", 1)] * 2
    # Six calls, a second apart. If each host had the limit to itself, they would span two.
    assert len(arrivals) == 6
    assert max(arrivals) - min(arrivals) > 3.5
