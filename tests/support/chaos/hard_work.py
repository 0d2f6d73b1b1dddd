"""A plugin whose one step is hard on its worker. The question is `KIND SECONDS NOTE_FILE`."""

import ctypes
import os
import signal
import subprocess
import time
from pathlib import Path

from synthyard.plugins import AgenticTaskContribution, Plugin


def block_the_loop(seconds):
    until = time.monotonic() + seconds
    while time.monotonic() < until:
        sum(range(1000))


def compute_holding_the_gil(seconds):
    began_at = time.process_time()
    sum(range(5_000_000))
    sum(range(int(5_000_000 * seconds / (time.process_time() - began_at))))


def sleep_holding_the_gil(seconds):
    ctypes.PyDLL(None).sleep(int(seconds))


def start_a_daemon_and_hang(seconds):
    daemon = "trap '' TERM; sleep 600"
    subprocess.Popen(["sh", "-c", daemon], start_new_session=True)
    sleep_holding_the_gil(seconds)


def kill_the_worker(seconds):
    time.sleep(seconds)
    os.kill(os.getpid(), signal.SIGKILL)


class HardWork:
    task_name = "synthesizer"
    provider_id = "hard-work"
    system_prompt_policy = "unsupported"
    state_version = 1

    async def run(self, context):
        kind, seconds, notes = context.options["state"]["question"].split(maxsplit=2)
        with Path(notes).open("a") as runs:
            print(os.getpid(), file=runs)
        globals()[kind](float(seconds))
        sentence = "The work was done."
        fact = context.options["agent_context"].record_evidence(sentence, "urn:work", "Work")
        return {"title": "Work", "markdown": f"{sentence} [{fact}]"}


class PLUGIN(Plugin):
    plugin_id = "hard-work"

    def agentic_tasks(self):
        return [AgenticTaskContribution("synthesizer", "hard-work", HardWork)]
