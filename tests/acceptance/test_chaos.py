"""The short runs of the chaos harness. benchmarks/chaos.py and durability.py are the long ones."""

import os

import pytest

from tests.support.chaos.disks import fill_the_disk, make_read_only
from tests.support.chaos.network import can_make_namespaces
from tests.support.chaos.partition import cut_one_host_off
from tests.support.chaos.rig import Rig
from tests.support.chaos.storm import run_storm
from tests.support.postgres import Postgres

pytestmark = [pytest.mark.timeout(600), pytest.mark.usefixtures("postgres")]
needs_root = pytest.mark.skipif(
    not (os.environ.get("SYNTHYARD_TEST_AS_ROOT") and can_make_namespaces()),
    reason="it makes namespaces or mounts: run it as root, with SYNTHYARD_TEST_AS_ROOT=1",
)

MIX = {"kill_worker": 2, "freeze_worker": 1, "freeze_host": 1, "restart_postgres": 1}


@pytest.fixture(params=["embedded", "hatchet"])
def engine(request):
    if request.param == "hatchet" and not os.environ.get("HATCHET_CLIENT_TOKEN"):
        pytest.skip("HATCHET_CLIENT_TOKEN is not set, so there is no Hatchet server")
    return request.param


def test_every_job_ends_with_one_document_through_a_short_storm(engine):
    with Postgres() as postgres, Rig(engine, postgres.new_database(), lease=3) as rig:
        restarts = {"restart_postgres": lambda: (postgres.stop("immediate"), postgres.start())}
        for host in [rig.start_host(1, 3) for _ in range(2)]:
            host.await_workers(1)
        mix = {**MIX, "kill_client": 1}
        findings = run_storm(rig, job_count=36, mix=mix, restarts=restarts, seed=7)
    assert findings.violations == []
    assert findings.faults_that_hit == sum(MIX.values())
    assert findings.interrupted_attempts > 0


@needs_root
def test_a_host_that_was_cut_off_writes_nothing_when_it_returns(engine):
    figures = cut_one_host_off(engine, job_count=2)
    assert figures["tables_changed_after_return"] == []
    assert figures["repeated_calls"] <= figures["stranded_jobs"] == 2


@needs_root
def test_a_full_disk_is_named_and_running_jobs_go_on_when_there_is_room(engine):
    figures = fill_the_disk(engine)
    assert "disk is full" in figures["error"]
    assert figures["outcomes"] == ["succeeded"] * 4
    assert (figures["jobs_in_store"], figures["repeated_calls"]) == (4, 0)


@needs_root
def test_a_read_only_store_is_named_and_opens_whole_afterwards(engine):
    figures = make_read_only(engine)
    assert "writ" in figures["error"]
    assert figures["worker_status"] == 2
    assert "writ" in figures["worker_error"]
    assert figures["outcome_afterwards"] == "succeeded"
