"""A plain Hatchet worker with one endless task, as the peer for recovery times.

Usage: python -m benchmarks.hatchet_alone NAME NOTES_FILE
"""

import asyncio
import os
import sys
from datetime import timedelta
from pathlib import Path

from hatchet_sdk import Hatchet


def endless_task(hatchet, name, notes):
    @hatchet.task(name=name, retries=1, execution_timeout=timedelta(minutes=3))
    async def endless(_, context) -> None:
        with Path(notes).open("a") as starts:
            print(os.getpid(), file=starts)
        await asyncio.sleep(180)

    return endless


if __name__ == "__main__":
    hatchet = Hatchet()
    hatchet.worker(sys.argv[1], workflows=[endless_task(hatchet, *sys.argv[1:])]).start()
