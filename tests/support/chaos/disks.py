"""A disk that really fills up, and a home that is really read-only. Both need root."""

import errno
import os
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg

from tests.support.chaos.rig import CORPUS, Rig
from tests.support.postgres import Postgres
from tests.support.yard import eventually


@contextmanager
def small_disk():
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", folder], check=True)
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk):
    ballast = disk / "ballast"
    with ballast.open("wb", buffering=0) as file:
        try:
            while True:
                file.write(bytes(4096))
        except OSError as error:
            assert error.errno == errno.ENOSPC
    try:
        yield
    finally:
        ballast.unlink()


def _database_on(postgres, disk):
    space = disk / "space"
    space.mkdir()
    os.chown(space, postgres._user, -1)
    with psycopg.connect(postgres.url("postgres"), autocommit=True) as connection:
        connection.execute(f"CREATE TABLESPACE small LOCATION '{space}'")
        connection.execute("CREATE DATABASE small TABLESPACE small")
    return postgres.url("small")


def _refusal(rig, questions=1):
    path = rig.folder / "questions.txt"
    path.write_text("\n".join(rig.new_question() for _ in range(questions)))
    status, _, errors = rig.run("enqueue", "--file", path, "--corpus", CORPUS)
    assert status == 2 and "Traceback" not in errors, errors
    return errors.strip()


def fill_the_disk(engine):
    """Under running jobs. The store is SQLite on the embedded engine, and Postgres on Hatchet."""
    with ExitStack() as stack:
        disk, url = stack.enter_context(small_disk()), None
        if engine == "hatchet":
            url = _database_on(stack.enter_context(Postgres()), disk)
        rig = stack.enter_context(Rig(engine, url, home=disk / "home"))
        host = rig.start_host()
        held = [rig.job_in_mid_call() for _ in range(4)]
        with filled(disk):
            for _, _, gate in held:
                gate.set()
            error = _refusal(rig, 20_000)
            if not url:
                eventually(lambda: "disk is full" in host.log.read_text())
        outcomes = [rig.outcome(job_id)[0] for job_id, _, _ in held]
        host.process.terminate()
        host.process.wait()
        if not url:
            with rig.client._store.reading() as connection:
                assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
        return {
            "error": error,
            "outcomes": outcomes,
            "jobs_in_store": len(rig.client.jobs()),
            "repeated_calls": sum(
                sum(rig.model.calls_for(q)) - rig.model.steps for _, q, _ in held
            ),
        }


@contextmanager
def _read_only_mount(disk):
    subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
    yield
    subprocess.run(["mount", "-o", "remount,rw", disk], check=True)


@contextmanager
def _read_only_database(postgres, url):
    change = f"ALTER DATABASE {url.rpartition('/')[2]} SET default_transaction_read_only"
    with psycopg.connect(postgres.url("postgres"), autocommit=True) as connection:
        connection.execute(f"{change} = on")
        yield
        connection.execute(f"{change} = off")


def make_read_only(engine):
    """The home, and on Hatchet the database too."""
    with ExitStack() as stack:
        disk = stack.enter_context(small_disk())
        postgres = stack.enter_context(Postgres()) if engine == "hatchet" else None
        url = postgres and postgres.new_database()
        rig = stack.enter_context(Rig(engine, url, home=disk / "home"))
        job_id = rig.enqueue(rig.new_question())
        rig.client.close()
        with ExitStack() as read_only:
            read_only.enter_context(_read_only_mount(disk))
            if postgres:
                read_only.enter_context(_read_only_database(postgres, url))
            error = _refusal(rig)
            worker_status, _, worker_error = rig.run("worker")
        rig.start_host()
        return {
            "error": error,
            "worker_status": worker_status,
            "worker_error": worker_error.strip(),
            "outcome_afterwards": rig.outcome(job_id)[0],
        }
