import io
import random
import re
from collections import Counter

import docx
import lxml.html
import pypdfium2
import pytest

from synthyard import JobSpec
from synthyard.testing.standin import Reply
from synthyard.testing.standin.scripts import question_of
from synthyard_workflows.scopes.reading import fallback_scopes
from synthyard_workflows.scopes.report import _assembled
from synthyard_workflows.scopes.sections import (
    Section,
    within_words,
    without_loose_ends,
    without_repeats,
)
from tests.support import agents
from tests.support.agents import finish, search
from tests.support.corpus import build_corpus
from tests.support.documents import facts

RIVERS = ["Avon", "Brede", "Calder", "Dove", "Eden", "Frome", "Glen"]
QUESTION = "How do floods affect each river?"
WORDS = """barley heron willow ferry orchard quarry meadow lantern cellar harvest gravel bridge
    otter chapel tannery beacon timber pasture furnace market clover anchor granary kiln marsh
    paddock thicket vineyard wharf salmon reed sluice cottage forge hedge ditch""".split()  # noqa: SIM905


def survey_of(river):
    chance = random.Random(river)
    line = "Floods of the {} river affect the {}, the {} and the {} beside every {} {}."
    sentences = [line.format(river, *chance.sample(WORDS, 5)) for _ in range(96)]
    text = "\n\n".join(" ".join(sentences[at : at + 3]) for at in range(0, 96, 3))
    return {"id": river, "title": f"The {river}", "text": text}


@pytest.fixture
def bench(client, monkeypatch):
    build_corpus(client._store, client.settings, "rivers", [survey_of(each) for each in RIVERS])
    with agents.open_bench(client, monkeypatch) as opened:
        yield opened


def report(bench, **options):
    spec = {"question": QUESTION, "corpus": "rivers", "max_words": 4000, **options}
    return bench.run(task="super_synthesizer", **spec)


def role_of(request):
    task = request.turns[0].text
    return "plan" if task.startswith("Plan") else "summary" if "<finding>" in task else "section"


def writers(request):
    """Each section quotes what it finds on its river, and strays into the Avon's too."""
    quoted = [f"{text.strip()} [{fact_id}]" for fact_id, text in request.facts.items()]
    if role_of(request) == "summary":
        return finish(" ".join(quoted[:2]))
    if role_of(request) == "plan":
        return (
            finish("\n".join(f"- {each}" for each in RIVERS)) if request.step else search("river")
        )
    river = question_of(request)
    queries = ["Avon", *(f"{river} {' '.join(WORDS[at::6])}" for at in range(6))]
    if request.step < len(queries):
        return search(queries[request.step])
    own = [each for each in quoted if river in each]
    return finish("\n\n".join(dict.fromkeys([*quoted[:2], *own[:34]])), title=f"The {river}")


def assert_is_a_report(document, least, most):
    body = document.markdown.partition("\n## References")[0]
    assert least <= sum(len(each.text.split()) for each in document.sentences)
    assert len(body.partition("## Contents")[2].split()) <= most
    assert re.findall("^## (.+)", body, re.M) == ["Contents", *document.contents]
    assert document.contents[0] == "Summary"
    assert max(Counter(n for each in document.sentences for n in each.citations).values()) == 1
    assert {each.support for each in document.sentences} == {"quoted"}


def test_a_model_writes_a_section_in_each_child_and_then_only_the_summary(bench):
    bench.standin.script = writers
    status = report(bench)
    document = bench.document(status)
    assert_is_a_report(document, 3000, 4000)
    assert document.contents[1:] == [f"The {river}" for river in RIVERS]
    assert "Avon" not in document.markdown.partition("## The Brede")[2].partition("## Ref")[0]
    briefs = {r.turns[0].text for r in bench.requests if role_of(r) == "section"}
    assert len(briefs) == 7 and all(river in brief for brief in briefs for river in RIVERS)


def test_a_retry_writes_only_the_missing_section_and_the_summary(bench):
    def all_but_the_dove(request):
        is_dove = role_of(request) == "section" and question_of(request) == "Dove"
        return Reply("No.", ending="refused") if is_dove else writers(request)

    bench.standin.script = all_but_the_dove
    status = report(bench, scopes=["Calder", "Dove"], max_words=1500)
    assert status.partial and bench.document(status).contents == ["Summary", "Calder"]
    bench.standin.script = writers
    bench.requests.clear()
    bench.client.retry(status.job_id)
    assert bench.document(bench.go_on(status)).contents == ["Summary", "Calder", "Dove"]
    assert {question_of(request) for request in bench.requests} == {"Dove", QUESTION}


def test_with_no_model_a_report_is_quoted_and_every_export_links_to_its_sections(bench):
    document = bench.document(report(bench, model=None))
    assert_is_a_report(document, 3000, 4000)
    assert "[The Avon](#the-avon)" in document.markdown
    page = lxml.html.fromstring(document.export("html"))
    targets = [page.get_element_by_id(each[1:]).text for each in page.xpath("//nav//@href")]
    assert targets == document.contents
    word = docx.Document(io.BytesIO(document.export("docx"))).element
    assert set(word.xpath("//@w:anchor")) == set(word.xpath("//w:bookmarkStart/@w:name"))
    outline = pypdfium2.PdfDocument(document.export("pdf")).get_toc()
    assert [each.get_title() for each in outline][:8] == document.contents


def test_the_guided_provider_writes_a_report(bench):
    def restates(request):
        text = request.turns[-1].text.removeprefix("Text:\n").partition(": ")[2]
        return Reply("Yes" if "Yes or No" in text else " ".join(re.findall(r"F[^.]+\.", text)[:3]))

    bench.standin.script = restates
    status = report(bench, provider="langgraph-guided")
    assert_is_a_report(document := bench.document(status), 3000, 4000)
    assert len(bench.requests) <= 2 * len(RIVERS)
    summary = document.markdown.partition("\n## Summary")[2].partition("\n## ")[0]
    assert all(river in summary for river in RIVERS)
    launches = bench.client.events(status.job_id, names=["agent.launch"])
    assert {each["provider_id"] for each in launches} == {"langgraph-guided", "extractive"}
    assert sorted(document.contents[1:]) == [f"The {river}" for river in RIVERS]


def test_a_report_that_follows_up_keeps_the_filters_in_every_section(bench):
    first = bench.run(question=QUESTION, corpus="rivers", model=None, documents=RIVERS[:3])
    options = {"question": "Tell me more", "follow_up": first.job_id, "corpus": None}
    document = bench.document(report(bench, model=None, max_words=1000, **options))
    assert {each.document_id for each in document.citations.values()} == set(RIVERS[:3])


def test_a_shared_passage_stays_where_it_fits_and_takes_along_what_leans_on_it():
    shown = facts("The dam cost much.", "It is old.", "Salmon swim.")
    salmon = Section.of("Salmon", "The dam cost much. [f1] It is old. [f2] Salmon swim. [f3]")
    kept = without_repeats([salmon, Section.of("Cost", "The dam cost much. [f1]")], shown)
    assert [each.body for each in kept] == ["Salmon swim. [f3]", "The dam cost much. [f1]"]


def test_a_section_does_not_reword_what_the_summary_quotes():
    shown = facts("The dam cost much.", "Salmon swim.")
    summary = Section.of("Summary", "- **The dam.** The dam cost much. [f1]")
    section = Section.of("Dam", "The dam was dear. [f1]\n\nSalmon swim. [f2]")
    assert _assembled(summary, [section], shown, 100).endswith("## Dam\n\nSalmon swim. [f2]")


def test_a_long_section_gets_the_words_that_a_short_one_leaves():
    long = "\n\n".join(f"# Part\n\nOne two three four. [f{n}]" for n in range(1, 9))
    short, cut = within_words([Section.of("A", "One. [f1]"), Section.of("B", long)], 40)
    assert (len(short.cited), len(cut.cited), cut.blocks[-1].kind) == (1, 4, "paragraph")


def test_a_quoted_report_leaves_out_what_may_be_a_rejected_idea(client, tmp_path):
    said = "the board will " + "walk the whole length of the dam twice a week, " * 2
    parts = {"Plan": "In spring", "Rejected ideas": "At night", "Boats": "In winter"}
    text = "".join(f"## {h}\n\n{when} {said}and report.\n\n" for h, when in parts.items())
    (path := tmp_path / "dam.md").write_text(f"# Dam\n\n{text}")
    client.ingest([path], corpus="plans")
    spec = {"task": "super_synthesizer", "scopes": ["Dam"], "max_words": 1000}
    document = client.run(JobSpec(question="Who will walk the dam?", corpus="plans", **spec))
    assert "### Rejected ideas\n\nAt night" in document.markdown
    assert "In spring" in document.markdown and "In winter" not in document.markdown


def test_a_short_outline_of_one_document_is_filled_with_its_headings():
    shown = zip(facts("A.", "B.", "C.").items(), ["Costs", "Risks", "Risks"], strict=True)
    surveyed = {f: passage.model_copy(update={"heading": h}) for (f, passage), h in shown}
    assert fallback_scopes(surveyed)[:2] == ["Risks", "Costs"]


def test_a_quote_that_announces_something_missing_is_left_out():
    text = "It is written so: [f1]\n\nThere are two: [f2]\n\n- Gates. [f3]"
    shown = facts("It is written so:", "There are two:", "Gates.")
    assert without_loose_ends(Section.of("A", text), shown).body == text.partition("\n\n")[2]
