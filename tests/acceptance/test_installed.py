"""The wheel, installed and run away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from synthyard.testing.standin import StandIn
from tests.support.yard import EXAMPLE_DOCS, EXAMPLE_QUESTION, ROOT


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.skipif(not shutil.which("uv"), reason="uv is not installed")
def test_the_installed_wheel_runs_a_job_from_any_folder_with_its_default_prompt(tmp_path):
    run("uv", "build", "--out-dir", tmp_path / "dist", ROOT)
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    run("uv", "pip", "install", "--python", sys.executable, "--no-deps", "--target", "site", wheel)
    # -S leaves out the .pth file that points at the checkout. The dependencies are this Python's.
    paths = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])
    synthyard = (sys.executable, "-S", "-m", "synthyard_cli")
    with StandIn() as model:
        env = {**os.environ, **model.environment, "PYTHONPATH": paths}
        job = ("run", EXAMPLE_QUESTION, "--docs", EXAMPLE_DOCS, "--json")
        document = json.loads(run(*synthyard, *job, "--model", "anthropic:any", env=env))
    assert document["citations"]
    assert "ask_user" in model.requests[0].system
    launch = json.loads(run(*synthyard, "logs", "--event", "agent.launch", env=env))
    assert launch["system_prompt_source"] == "provider_default"
