"""Ending a process together with everything that it started."""

from __future__ import annotations

import ctypes
import os
import signal
import sys
from collections.abc import Collection
from contextlib import suppress

import psutil

_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """On Linux, descendants that lose their parent become this process's children."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def kill_descendants(pid: int, *, sparing: Collection[int] = ()) -> None:
    """Kill all below `pid`, whatever their groups, but the spared children and theirs."""
    with suppress(psutil.Error):
        for child in psutil.Process(pid).children():
            if child.pid not in sparing:
                _kill_from(child)


def kill_tree(leader: int) -> None:
    """Kill a process that leads a group, its descendants, and what is left of the group."""
    kill_descendants(leader)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def is_stopped(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() in (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP)
    except psutil.Error:
        return False


def describe_exit(status: int) -> str:
    """For an exit status as `subprocess` gives it, negative for a signal."""
    if status >= 0:
        return f"it ended with status {status}"
    names = {known.value: known.name for known in signal.Signals}
    return f"it was killed by {names.get(-status, f'signal {-status}')}"


def _kill_from(process: psutil.Process) -> None:
    with suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                member.kill()
