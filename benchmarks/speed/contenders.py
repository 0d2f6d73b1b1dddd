"""Each contender gives `run(count)`, which does that many jobs at once in one worker process.

    python -m benchmarks.speed.contenders NAME SINGLES TOGETHER

measures one of them, and prints its figures as JSON.
"""

import asyncio
import json
import sqlite3
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import asynccontextmanager, closing
from datetime import timedelta
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.speed import agent

SLOTS = 100
WARM_UP_JOBS = 3
DBOS_POLL_SECONDS = 0.05
TEMPORAL_TUNING = (
    "history.transferProcessorMaxPollRPS=2000",
    "history.timerProcessorMaxPollRPS=2000",
)
_CONFIG = {"recursion_limit": agent.RECURSION_LIMIT}


def _many(one_job):
    async def run(count):
        documents = await asyncio.gather(*(one_job() for _ in range(count)))
        assert all(agent.FACT in document["markdown"] for document in documents)

    return run


@asynccontextmanager
async def floor(folder):
    from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

    async with AsyncSqliteSaver.from_conn_string(str(folder / "floor.db")) as saver:
        graph = agent.build_graph().compile(checkpointer=saver)

        async def one_job():
            config = {**_CONFIG, "configurable": {"thread_id": uuid.uuid4().hex}}
            state = await graph.ainvoke(agent.first_state(), config, durability="sync")
            return agent.document_in(state)

        yield _many(one_job)


@asynccontextmanager
async def dbos(folder):
    from dbos import DBOS

    url = f"sqlite:///{folder}/dbos.db"
    _use_wal(folder / "dbos.db")
    DBOS(config={"name": "speed", "system_database_url": url, "log_level": "ERROR"})
    graph = agent.build_graph(DBOS.step()).compile()

    @DBOS.workflow()
    async def synthesize():
        return agent.document_in(await graph.ainvoke(agent.first_state(), _CONFIG))

    DBOS.launch()
    queue = await DBOS.register_queue_async("jobs", polling_interval_sec=DBOS_POLL_SECONDS)

    async def one_job():
        handle = await queue.enqueue_async(synthesize)
        return await handle.get_result(polling_interval_sec=DBOS_POLL_SECONDS)

    try:
        yield _many(one_job)
    finally:
        DBOS.destroy()


@asynccontextmanager
async def temporal(folder):
    from temporalio.client import Client
    from temporalio.langgraph import LangGraphPlugin
    from temporalio.worker import UnsandboxedWorkflowRunner, Worker

    from benchmarks.speed.rig import running
    from benchmarks.speed.temporal_workflow import Synthesize
    from tests.support.postgres import free_port

    port = free_port()
    server = ["temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port]
    server += ["--db-filename", folder / "temporal.db", "--sqlite-pragma", "journal_mode=WAL"]
    server += [part for value in TEMPORAL_TUNING for part in ("--dynamic-config-value", value)]
    as_activity = {"execute_in": "activity", "start_to_close_timeout": timedelta(minutes=5)}
    plugin = LangGraphPlugin(graphs={"agent": agent.build_graph(metadata=as_activity)})
    with running(*server, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        client = await _once_it_listens(partial(Client.connect, f"127.0.0.1:{port}"))

        def one_job():
            return client.execute_workflow(
                Synthesize.run,
                id=uuid.uuid4().hex,
                task_queue="jobs",
                task_timeout=timedelta(minutes=2),
            )

        # Without the sandbox, which would only slow it down.
        runner = UnsandboxedWorkflowRunner()
        async with Worker(
            client,
            task_queue="jobs",
            workflows=[Synthesize],
            plugins=[plugin],
            workflow_runner=runner,
        ):
            yield _many(one_job)


@asynccontextmanager
async def synthyard(engine, provider, folder):
    from benchmarks.speed.rig import finish_all, new_yard, pool_of, spec_for

    with new_yard(engine) as client, pool_of(client, slots=SLOTS):

        async def run(count, provider=provider):
            if count == 1:
                client.enqueue(spec_for(provider)).result()
            else:
                finish_all(client, [spec_for(provider)] * count)

        run.empty = partial(run, 1, "empty")
        yield run


def _use_wal(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA journal_mode = WAL")


async def _once_it_listens(connect):
    for _ in range(300):
        try:
            return await connect()
        except RuntimeError:
            await asyncio.sleep(0.2)
    return await connect()


CONTENDERS = {
    "floor": floor,
    "dbos": dbos,
    "temporal": temporal,
    "embedded": partial(synthyard, "embedded", "shared-agent"),
    "hatchet": partial(synthyard, "hatchet", "shared-agent"),
    "embedded, langgraph-default": partial(synthyard, "embedded", "langgraph-default"),
}


async def _seconds(work):
    started_at = time.perf_counter()
    await work()
    return time.perf_counter() - started_at


async def measure(name, singles, together):
    with tempfile.TemporaryDirectory() as folder:
        async with CONTENDERS[name](Path(folder)) as run:
            await run(WARM_UP_JOBS)
            figures = {"seconds": median([await _seconds(partial(run, 1)) for _ in range(singles)])}
            if empty := getattr(run, "empty", None):
                figures["empty"] = median([await _seconds(empty) for _ in range(singles)])
            figures["rate"] = together / await _seconds(partial(run, together))
    print(json.dumps(figures), flush=True)


if __name__ == "__main__":
    asyncio.run(measure(sys.argv[1], *map(int, sys.argv[2:])))
