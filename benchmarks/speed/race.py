"""The same agent of 20 model calls on every contender, in interleaved rounds."""

import importlib.util
import json
import shutil
import subprocess
import sys
from collections import defaultdict
from statistics import median

from benchmarks.speed.contenders import CONTENDERS
from benchmarks.speed.rig import model_server

MODEL_CALLS = 20
_NEEDS = {"floor": "langgraph.checkpoint.sqlite", "dbos": "dbos", "temporal": "temporalio"}


def race(engines, rounds, processes):
    names = [name for name in CONTENDERS if _can_run(name, engines)]
    found = defaultdict(lambda: defaultdict(list))
    with model_server(calls=MODEL_CALLS):
        for turn in range(rounds):
            for name in names[turn:] + names[:turn]:
                command = [sys.executable, "-m", f"{__package__}.contenders", name]
                output = subprocess.check_output([*command, str(processes)])
                for figure, value in json.loads(output.splitlines()[-1]).items():
                    found[name][figure].append(value)
    for name, figures in found.items():
        empty = f", empty job {spread(figures['empty'], 1000)} ms" if "empty" in figures else ""
        print(
            f"{name}: one job {spread(figures['seconds'], 1000)} ms{empty}, "
            f"{spread(figures['rate'])} jobs/s"
        )
    for name in (name for name in found if name not in _NEEDS):
        _print_ratios(name, found)


def _can_run(name, engines):
    if name not in _NEEDS:
        return name.partition(",")[0] in engines
    if not importlib.util.find_spec(_NEEDS[name]):
        print(f"Skipped {name}: run with `uv run --group benchmark`.")
        return False
    if name == "temporal" and not shutil.which("temporal"):
        print("Skipped temporal: its command-line server is not on PATH.")
        return False
    return True


def _print_ratios(name, found):
    own = found[name]

    def ratio(figure, peer):
        return spread([a / b for a, b in zip(own[figure], found[peer][figure], strict=True)])

    for peer in (peer for peer in _NEEDS if peer in found):
        print(f"{name} / {peer}: time {ratio('seconds', peer)}, jobs/s {ratio('rate', peer)}")
    if "floor" in found:
        rounds = zip(own["seconds"], own["empty"], found["floor"]["seconds"], strict=True)
        print(f"{name}, less its empty job / floor: {spread([(s - e) / f for s, e, f in rounds])}")
    if "in_turn" in own:
        print(f"{name}, the same, job by job in turn: {spread(own['in_turn'])}")


def spread(values, scale=1):
    """The median, with the least and the most."""
    middle, least, most = (
        f"{pick(values) * scale:.{0 if scale > 1 else 2}f}" for pick in (median, min, max)
    )
    return f"{middle} ({least} to {most})"
