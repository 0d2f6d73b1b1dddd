"""What keeping limits costs: for one job, for one batch in many processes, and for a large tree."""

import asyncio
import time
from statistics import median

import psutil
import sqlalchemy as sa

from benchmarks.speed.plugin import BARE_CALLS
from benchmarks.speed.race import MODEL_CALLS, spread
from benchmarks.speed.rig import finish_all, model_server, new_yard, pool_of, spec_for
from synthyard_models.usage import Usage
from tests.support.models import Rig

NO_LIMITS = {"max_cost_usd": "none", "token_budget": "none"}


def limits(engine, pairs=61):
    """The race's job with its default budget and a batch's limit, in turn with one with neither."""
    kinds = {
        True: ([spec_for("shared-agent", batch="limited")], {"batch_max_cost_usd": 1000}),
        False: ([spec_for("shared-agent", **NO_LIMITS)], {}),
    }
    with model_server(calls=MODEL_CALLS), new_yard(engine) as client, pool_of(client, slots=4):
        (worker,) = (psutil.Process(each.pid) for each in client.workers())

        def measure(is_limited):
            specs, options = kinds[is_limited]
            began_at, cpu_before = time.perf_counter(), sum(worker.cpu_times()[:2])
            finish_all(client, specs, **options)
            return time.perf_counter() - began_at, sum(worker.cpu_times()[:2]) - cpu_before

        measure(True), measure(False)
        turns = [{kind: measure(kind) for kind in (n % 2 == 0, n % 2 == 1)} for n in range(pairs)]
    seconds, cpu = ([turn[True][at] / turn[False][at] for turn in turns] for at in (0, 1))
    print(f"{engine}, budget and batch / neither: time {spread(seconds)}, CPU {spread(cpu)}")


def batch(processes=4, slots=8, rounds=3):
    """Jobs that only reserve and settle calls, on a Postgres whose commits take 2 ms or more."""
    count = processes * slots
    calls = count * BARE_CALLS
    with new_yard("embedded", on_postgres=True) as client:
        with client._store.reading() as connection:
            for setting in ("commit_delay = 2000", "commit_siblings = 0"):
                connection.exec_driver_sql(f"ALTER SYSTEM SET {setting}")
            connection.exec_driver_sql("SELECT pg_reload_conf()")

        def run(name=None, limit=None):
            specs, began_at = [spec_for("bare-calls", batch=name)] * count, time.perf_counter()
            ended = finish_all(client, specs, batch_max_cost_usd=limit)
            return calls / (time.perf_counter() - began_at), sum(job.cost_usd for job in ended)

        with pool_of(client, processes=processes, slots=slots):
            _, cost = run()
            rates = [(run("wide", 10_000)[0], run()[0]) for _ in range(rounds)]
        writes = client._store.read(_writes_to_batches)
        with pool_of(client, processes=processes, slots=slots):
            _, spent = run("tight", cost / 2)
    inside, outside = (median(column) for column in zip(*rates, strict=True))
    print(
        f"{processes} processes, calls a second: {inside:.0f} in one batch with a limit and "
        f"{outside:.0f} in none: {spread([a / b for a, b in rates])}; "
        f"{writes / calls / rounds:.2f} writes to the batch's row a call"
    )
    print(f"a batch that wanted twice its limit spent {spent / (cost / 2):.2%} of it")
    assert spent <= cost / 2


def _writes_to_batches(connection):
    """Postgres has counted them all once the workers' connections are closed."""
    query = "SELECT n_tup_upd FROM pg_stat_user_tables WHERE relname = 'batch_budgets'"
    return connection.scalar(sa.text(query))


def tree(sizes=(250, 1000), calls=5):
    """Children under their parent's limit, which each reserve and settle a few calls. On SQLite."""

    async def measure(rig, children):
        root = rig.add_job(workflow="tabulate", max_cost_usd=children * calls * 0.01)
        job_ids = [rig.add_job(parent=root) for _ in range(children)]
        seconds = 0
        for job_id in job_ids:
            budget, cpu_before = rig.claim(job_id).budget, time.process_time()
            for _ in range(calls):
                await budget.settle(await budget.reserve(1_000, 256), Usage(1_000, 100))
            seconds += time.process_time() - cpu_before
            rig.set_job(job_id, status="succeeded")
        return seconds / children / calls * 1000

    with new_yard("embedded") as client:
        for children in sizes:
            cpu = asyncio.run(measure(Rig(client._store, client.settings), children))
            print(f"{children:,} children of {calls} calls: {cpu:.1f} ms of CPU a call")
