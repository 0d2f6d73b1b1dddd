"""Whole jobs with sources. Every server is the test's own, on loopback."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from synthyard import Client, InputError, JobSpec, NoEvidenceError
from synthyard.testing.standin import Call, Reply, StandIn
from synthyard.testing.standin.scripts import document as quote_what_was_shown
from tests.support import tide_stores
from tests.support.postgres import Postgres, find_postgres, free_port
from tests.support.web_site import Site
from tests.support.yard import eventually

QUESTION = "When and where are the highest tides?"
IN_CORPUS = "The highest tides of a month come when the Moon is nearest to the Earth."
ON_THE_WEB = "Spring tides, the highest tides of a fortnight, follow the new and the full moon."
STORES = tide_stores.__file__
NOTES_SERVER = [sys.executable, str(Path(STORES).with_name("notes_mcp_server.py"))]


def configure(**sources):
    lines = []
    for name, table in sources.items():
        lines.append(f"[sources.{name}]")
        for key, value in table.items():
            pairs = value.items() if isinstance(value, dict) else [(None, value)]
            lines += [
                f"{key}{f'.{inner}' if inner else ''} = {json.dumps(v)}" for inner, v in pairs
            ]
    Path("synthyard.toml").write_text("\n".join(lines))


def web(url, **options):
    return {"kind": "web", "url": url, "allow_private": ["127.0.0.1"], **options}


def tide_search(site):
    return site.search(site.page("/tides", "Spring tides", ON_THE_WEB, "We use cookies."))


def with_corpus(client):
    Path("moon.md").write_text(f"# The Moon\n\n{IN_CORPUS}\n")
    client.ingest(["moon.md"], corpus="sky")


@pytest.fixture
def site():
    with Site() as running:
        yield running


def pgvector_server():
    pytest.importorskip("langchain_postgres")
    programs = Path(os.environ.get("SYNTHYARD_TEST_PGVECTOR_BIN") or find_postgres() or "")
    shares = [programs.parent / "share", Path("/usr/share/postgresql") / programs.parent.name]
    if not any(share.is_dir() and any(share.rglob("vector.control")) for share in shares):
        pytest.skip("no Postgres with pgvector; name its bin folder in SYNTHYARD_TEST_PGVECTOR_BIN")
    server = Postgres()
    server._programs = programs
    return server


@pytest.mark.parametrize("vector_store", ["in_memory", "pgvector"])
def test_one_job_cites_a_file_a_vector_store_and_a_page_and_outlives_them(vector_store):
    with ExitStack() as servers:
        site, arguments = servers.enter_context(Site()), {}
        if vector_store == "pgvector":
            url = servers.enter_context(pgvector_server()).new_database()
            arguments = {"url": url.replace("postgresql:", "postgresql+psycopg:")}
        atlas = {"kind": "retriever", "factory": f"{STORES}:{vector_store}", "arguments": arguments}
        configure(atlas=atlas, web=web(tide_search(site)))
        with Client() as client:
            with_corpus(client)
            job_id = client.run(
                JobSpec(question=QUESTION, corpus="sky", sources=["atlas", "web"])
            ).job_id
    Path("synthyard.toml").unlink()
    Path("moon.md").unlink()

    with Client() as client:
        document = client.result(job_id)
    cited = {citation.quote: citation for citation in document.citations.values()}
    assert set(cited) == {IN_CORPUS, tide_stores.FUNDY, ON_THE_WEB}
    assert cited[IN_CORPUS].corpus == "sky"
    assert cited[tide_stores.FUNDY].uri == "atlas/fundy.md"
    assert cited[ON_THE_WEB].uri == f"{site.url}/tides"
    assert cited[ON_THE_WEB].retrieved_at <= document.created_at
    assert {sentence.support for sentence in document.sentences} == {"quoted"}
    assert document.gaps == []


@pytest.mark.parametrize("task", ["synthesizer", "super_synthesizer"])
def test_a_job_may_have_sources_and_no_corpus(site, settings, task):
    configure(web=web(tide_search(site)))
    with Client(database_url=settings.database_url) as client:
        document = client.run(JobSpec(question=QUESTION, sources=["web"], task=task))
    assert document.sentences[0].text == ON_THE_WEB


def test_a_follow_up_with_other_sources_does_not_cite_the_earlier_ones(site):
    atlas = {"kind": "retriever", "factory": f"{STORES}:in_memory"}
    configure(atlas=atlas, web=web(tide_search(site)))
    with Client() as client:
        first = client.run(JobSpec(question=QUESTION, sources=["web"]))
        second = client.run(JobSpec(question=QUESTION, follow_up=first.job_id, sources=["atlas"]))
    assert {citation.quote for citation in first.citations.values()} == {ON_THE_WEB}
    assert {citation.quote for citation in second.citations.values()} == {tide_stores.FUNDY}


def test_a_source_that_is_down_slow_or_empty_is_named_under_gaps(site):
    configure(
        down=web(f"http://127.0.0.1:{free_port()}/search"),
        slow=web(site.stall("/stall"), timeout="300ms"),
        empty=web(site.search()),
        broken={"kind": "retriever", "factory": "missing.py:store"},
    )
    with Client() as client:
        with_corpus(client)
        names = ["down", "slow", "empty", "broken"]
        document = client.run(JobSpec(question=QUESTION, corpus="sky", sources=names))
        with pytest.raises(NoEvidenceError, match='"down" failed'):
            client.run(JobSpec(question=QUESTION, sources=["down"]))
    down, slow, empty, broken = document.gaps
    assert down.startswith('The source "down" failed: ConnectError')
    assert slow == 'The source "slow" failed: it did not answer within 0.3 s.'
    assert empty == 'The source "empty" found nothing.'
    assert "missing.py:store can't be loaded" in broken
    assert document.sentences[0].text == IN_CORPUS


def test_a_private_page_is_a_gap_by_default(site):
    configure(web={"kind": "web", "url": tide_search(site)})
    with Client() as client, pytest.raises(NoEvidenceError, match="private address"):
        client.run(JobSpec(question=QUESTION, sources=["web"]))
    assert site.paths == ["/search"]


def test_a_source_beyond_the_exploration_budget_makes_the_document_partial(site):
    configure(web=web(tide_search(site)))
    with Client() as client:
        with_corpus(client)
        spec = JobSpec(question=QUESTION, corpus="sky", sources=["web"], exploration_budget=1)
        document = client.run(spec)
    assert document.partial
    assert '"web"' in document.partial_reasons[0]
    assert site.requests == []


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (None, 'no source "mine"'),
        ({"kind": "gopher"}, "gopher"),
        ({"kind": "web"}, "url"),
        ({"kind": "web", "url": "searx.example"}, "http"),
        ({"kind": "web", "url": "http://a.example", "alow_private": True}, "alow_private"),
        ({"kind": "mcp"}, "either command"),
        ({"kind": "retriever", "factory": "stores"}, "package.module:name"),
    ],
)
def test_a_source_that_is_set_up_wrongly_is_refused_at_enqueue(table, cause):
    configure(**({"mine": table} if table else {}))
    with Client() as client, pytest.raises(InputError, match=cause):
        client.enqueue(JobSpec(question=QUESTION, sources=["mine"]))


def test_a_model_uses_the_sources_tools_and_a_resume_asks_nothing_again(site, monkeypatch):
    configure(
        web=web(tide_search(site)),
        notes={"kind": "mcp", "command": NOTES_SERVER, "timeout": "2m"},
        empty=web(site.serve("/empty", b'{"results": []}')),
    )
    steps = [
        Call("source_web_search", {"query": "tides"}),
        Call("source_notes_get_note", {"number": 7}),
        Call("source_empty_search", {"query": "tides"}),
        Call("ask_user", {"question": "Which coast?"}),
        Call("source_web_search", {"query": "tides"}),
    ]

    def script(request):
        last = Call("finish_synthesis", quote_what_was_shown(request))
        return Reply(calls=[[*steps, last][len(request.calls)]])

    with StandIn(script) as stand_in, monkeypatch.context() as patch:
        for name, value in stand_in.environment.items():
            patch.setenv(name, value)
        with Client() as client:
            names = ["web", "notes", "empty"]
            spec = JobSpec(question=QUESTION, sources=names, model="anthropic:claude-sonnet-4-5")
            document = client.run(spec, on_question=lambda _: "Any.")
            assert client.status(document.job_id).attempts == 2
    assert site.paths == ["/search", "/tides", "/empty"]
    uris = {citation.uri for citation in document.citations.values()}
    assert uris == {f"{site.url}/tides", "mcp://notes/get_note?number=7"}
    assert document.gaps == ['The source "empty" found nothing.']


def test_a_killed_job_asks_only_the_source_that_had_not_answered(site, monkeypatch):
    monkeypatch.setenv("SYNTHYARD_LEASE", "4")
    configure(web=web(tide_search(site)), late=web(site.stall("/late"), timeout="4m"))
    with Client() as client:
        job = client.enqueue(JobSpec(question=QUESTION, sources=["web", "late"]))
        serve = f"import synthyard; synthyard.Client()._await_job({job.job_id!r})"
        with subprocess.Popen([sys.executable, "-c", serve]) as worker:
            try:
                eventually(lambda: "/late" in site.paths)
                eventually(lambda: any(e["event"] == "tool.call" for e in client.events()))
            finally:
                worker.kill()
        site.serve("/late", b'{"results": []}')
        client._await_job(job.job_id)
        assert job.result().sentences[0].text == ON_THE_WEB
    assert [site.paths.count(path) for path in ("/search", "/tides")] == [1, 1]
    assert site.paths.count("/late") >= 2
