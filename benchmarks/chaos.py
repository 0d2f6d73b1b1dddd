"""1,000 jobs under 100 seeded faults. Every job must end with exactly one document.

Usage: python -m benchmarks.chaos --engine embedded [--store sqlite]
       python -m benchmarks.chaos --engine hatchet \\
           --restart-hatchet COMMAND --restart-hatchet-postgres COMMAND

It starts a Postgres of its own for the store. Hatchet is the one that HATCHET_CLIENT_TOKEN
names. Use one that nobody else needs, since the commands are run several times.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack
from functools import partial

from tests.support.chaos.rig import Rig
from tests.support.chaos.storm import run_storm
from tests.support.postgres import Postgres

# In a hundred faults. The rest are kill -9 of a worker.
PERCENTAGES = {
    "kill_client": 8,
    "freeze_worker": 12,
    "freeze_host": 10,
    "kill_supervisor": 2,
    "kill_host": 2,
    "restart_postgres": 6,
    "restart_hatchet": 2,
    "restart_hatchet_postgres": 2,
}
HOSTS, PROCESSES, SLOTS = 2, 2, 8


def read_options():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--engine", choices=["embedded", "hatchet"], default="embedded")
    parser.add_argument("--store", choices=["postgres", "sqlite"], default="postgres")
    parser.add_argument("--jobs", type=int, default=1000)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--model", default="anthropic:claude-sonnet-4-5")
    parser.add_argument("--restart-hatchet", metavar="COMMAND")
    parser.add_argument("--restart-hatchet-postgres", metavar="COMMAND")
    return parser.parse_args()


def crash_and_restart(postgres):
    postgres.stop("immediate")
    postgres.start()


def mix_of(count, restarts):
    mix = Counter(
        {
            kind: max(round(count * share / 100), 1)
            for kind, share in PERCENTAGES.items()
            if not kind.startswith("restart") or kind in restarts
        }
    )
    mix["kill_worker"] = count - mix.total()
    return mix


def say(text):
    print(time.strftime("%H:%M:%S"), text, file=sys.stderr)


def main():
    options = read_options()
    restarts = {
        kind: partial(subprocess.run, command, shell=True, check=True, stdout=subprocess.DEVNULL)
        for kind in ("restart_hatchet", "restart_hatchet_postgres")
        if (command := getattr(options, kind))
    }
    with ExitStack() as stack:
        url = None
        if options.store == "postgres":
            postgres = stack.enter_context(Postgres(durable=True))
            url = postgres.new_database()
            restarts["restart_postgres"] = partial(crash_and_restart, postgres)
        rig = stack.enter_context(Rig(options.engine, url, model=options.model))
        for host in [rig.start_host(PROCESSES, SLOTS) for _ in range(HOSTS)]:
            host.await_workers(PROCESSES)
        mix = mix_of(options.faults, restarts)
        findings = run_storm(
            rig, job_count=options.jobs, mix=mix, restarts=restarts, seed=options.seed, say=say
        )
    print(json.dumps({**vars(findings), "load": round(os.getloadavg()[1], 1)}, indent=2))
    sys.exit(1 if findings.violations else 0)


if __name__ == "__main__":
    main()
