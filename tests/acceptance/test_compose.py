import json
import shutil
import subprocess

import pytest

from tests.support.yard import ROOT


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not installed")
def test_the_stack_is_valid_pinned_scalable_and_on_loopback():
    command = ["docker-compose", "-f", ROOT / "compose.yaml", "config", "--format", "json"]
    services = json.loads(subprocess.check_output(command))["services"]
    published = [port for service in services.values() for port in service.get("ports", ())]
    assert {port["host_ip"] for port in published} == {"127.0.0.1"}
    tags = [
        service["image"].rpartition(":")[2] for service in services.values() if "image" in service
    ]
    assert all("." in tag for tag in tags)
    # Either would keep `--scale worker=N` from working.
    assert not {"ports", "container_name"} & services["worker"].keys()
