import os

import pytest

from synthyard_base.settings import load_settings
from synthyard_base.store.opening import open_store
from tests.support.postgres import Postgres, find_postgres
from tests.support.yard import claimed_job, queued_job, run_cli

os.environ.setdefault("LANGGRAPH_STRICT_MSGPACK", "true")

_KEYS = ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GOOGLE_API_KEY", "GEMINI_API_KEY")
_SLOW = (
    "tests/acceptance/",
    "tests/agents/test_skills.py",
    "tests/agents/test_synthesizer.py",
    "tests/agents/test_typed_output.py",
    "tests/agents/test_unruly_models.py",
    "tests/cli/",
    "tests/corpus/test_cross_encoders.py",
    "tests/corpus/test_embeddings.py",
    "tests/corpus/test_ingest.py",
    "tests/corpus/test_intake.py",
    "tests/corpus/test_nothing_",
    "tests/durable/test_pauses.py",
    "tests/durable/test_writes_in_doubt.py",
    "tests/models/test_real_servers.py",
    "tests/models/test_recorded_model.py",
    "tests/models/test_unruly_servers.py",
    "tests/plugins/cli_agents/",
    "tests/plugins/extractive/test_answering.py",
    "tests/plugins/extractive/test_extractive.py",
    "tests/plugins/guided/",
    "tests/plugins/sources/test_web_source.py",
    "tests/synthesis/documents/test_calculations.py",
    "tests/synthesis/documents/test_claim_support.py",
    "tests/synthesis/documents/test_documents.py",
    "tests/synthesis/test_erasure.py",
    "tests/synthesis/test_prune.py",
    "tests/tables/test_table_apps.py",
    "tests/tables/test_table_jobs.py",
    "tests/web/",
    "tests/workers/test_engines.py",
    "tests/workflows/test_dispatch.py",
    "tests/workflows/test_follow_ups.py",
    "tests/workflows/test_long_reports.py",
    "tests/workflows/test_random_workflows.py",
    "tests/workflows/test_steps.py",
    "tests/workflows/test_super_jobs.py",
    "tests/workflows/test_waits.py",
    "tests/workflows/test_webhooks.py",
)


def pytest_collection_modifyitems(items):
    for item in items:
        parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
        texts = {*item.fixturenames, *(each for each in parameters if isinstance(each, str))}
        if item.nodeid.startswith(_SLOW) or texts & {"postgres", "hatchet"}:
            item.add_marker("slow")


@pytest.fixture(autouse=True)
def own_yard(request, tmp_path, monkeypatch):
    """No test sees the developer's settings, store or keys."""
    for name in [name for name in os.environ if name.startswith("SYNTHYARD_")]:
        if not name.startswith("SYNTHYARD_TEST_"):
            monkeypatch.delenv(name)
    if not request.node.get_closest_marker("paid"):
        for name in _KEYS:
            monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SYNTHYARD_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("SYNTHYARD_ENGINE", "embedded")
    monkeypatch.setenv("SYNTHYARD_EMBEDDING_MODEL", "none")
    monkeypatch.setenv("SYNTHYARD_ANSWER_MODEL", "none")
    monkeypatch.setenv("SYNTHYARD_VERIFIER_MODEL", "none")
    monkeypatch.setenv("SYNTHYARD_RELEVANCE_MODEL", "none")
    monkeypatch.setenv("SYNTHYARD_ENTAILMENT_MODEL", "none")
    # Long enough for a loaded machine. Tests of takeovers set their own.
    monkeypatch.setenv("SYNTHYARD_LEASE", "30")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def postgres():
    if find_postgres() is None:
        pytest.skip("Postgres's server programs (initdb, pg_ctl) are not installed")
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def settings(request):
    if request.param == "sqlite":
        return load_settings()
    return load_settings(database_url=request.getfixturevalue("postgres").new_database())


@pytest.fixture
def store(settings):
    opened = open_store(settings)
    yield opened
    opened.close()


@pytest.fixture
async def attempt(store, settings):
    from synthyard_durable.jobs.attempt import Attempt

    return Attempt(store, settings, claimed_job(store, queued_job(store)))


@pytest.fixture
def client():
    from synthyard import Client

    with Client() as opened:
        yield opened


@pytest.fixture(params=["embedded", "hatchet"])
def yard(request, monkeypatch):
    """A client on each engine. The variables point subprocesses at the same yard."""
    from synthyard import Client

    if request.param == "hatchet":
        if not os.environ.get("HATCHET_CLIENT_TOKEN"):
            pytest.skip("HATCHET_CLIENT_TOKEN is not set, so there is no Hatchet server")
        monkeypatch.setenv("SYNTHYARD_ENGINE", "hatchet")
        url = request.getfixturevalue("postgres").new_database()
        monkeypatch.setenv("SYNTHYARD_DATABASE_URL", url)
    with Client() as opened:
        yield opened


@pytest.fixture
def cli():
    return run_cli
