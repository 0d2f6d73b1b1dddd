"""What is answered, what is left open and what is refused, with the two real models."""

from contextlib import suppress

import pytest

from synthyard import JobSpec, NoEvidenceError
from tests.support.corpus import write_files
from tests.support.yard import EXAMPLE_QUESTION

PLACES = {
    "Mount Etna": "Mount Etna is a volcano on Sicily. It is about 3,400 metres high. "
    "Vineyards cover its lower slopes.",
    "Kilauea": "Kilauea is a shield volcano in Hawaii. Its lava is thin and flows far.",
    "Sicily": "Sicily is the largest island in the Mediterranean. Its capital is Palermo.",
    "Bread": "Bread is baked from flour and water. Yeast makes the dough rise.",
}
PLANS = {
    "Plan 11: A new bridge": "The council met in May. It was rejected because of its cost.",
    "Plan 12: A tram line": "This plan was rejected, since too few people live along the line.",
    "Plan 13: A ring road": "This plan was accepted in June.",
    "Plan 14: A car park": "This plan was rejected after protests.",
    "The council": "The council has nine members. They serve for four years.",
}


@pytest.fixture(params=["with the model", "by words"])
def either_judge(request):
    if request.param == "with the model":
        request.getfixturevalue("relevance_model")


def text(document):
    return " ".join(sentence.text for sentence in document.sentences)


def test_the_right_subject_is_not_yet_an_answer(relevance_model, ask):
    document = ask("How high is Mount Etna?", PLACES)
    assert text(document) == "Mount Etna is a volcano on Sicily. It is about 3,400 metres high."
    assert not document.partial
    for question in ("Who first climbed Mount Etna?", "When did Kilauea last erupt?"):
        with pytest.raises(NoEvidenceError):
            ask(question, PLACES)


def test_a_passage_that_only_has_the_questions_words_is_no_sure_answer(relevance_model, ask):
    rules = {
        "Council": "The steering council approves sponsors for each proposal. Members of the "
        "steering council must not favour their company.",
        "Bread": PLACES["Bread"],
    }
    with suppress(NoEvidenceError):
        assert ask("Which company sponsors the steering council?", rules).partial


def test_a_name_that_the_corpus_lacks_gets_no_facts_about_another(either_judge, ask):
    with pytest.raises(NoEvidenceError, match="mentions Mount Vesuvius"):
        ask("How high is the volcano Mount Vesuvius?", PLACES)
    with pytest.raises(NoEvidenceError, match="mentions Plan 15"):
        ask("Why was Plan 15 rejected?", PLANS)
    assert "Plan 1" not in ask("Why was Plan 12 rejected?", PLANS).markdown.replace("Plan 12", "")


def test_a_name_is_missed_in_other_languages_too(ask):
    documents = {"Ätna": "Der Ätna ist rund 3.400 Meter hoch.", "Brot": "Brot ist gut."}
    with pytest.raises(NoEvidenceError, match="Vesuv"):
        ask("Wie hoch ist der Vesuv?", documents)


def test_an_unanswered_part_or_side_is_a_gap(either_judge, ask):
    document = ask("Where is Kilauea, and who invented the telephone?", PLACES)
    assert "Hawaii" in text(document)
    assert document.partial
    assert document.gaps == ["No passage was found that answers “Who invented the telephone?”"]
    document = ask("Compare Kilauea and Krakatoa.", PLACES)
    assert document.partial
    assert any("“Krakatoa”" in gap for gap in document.gaps)
    assert not ask("Compare Kilauea and Mount Etna.", PLACES).partial


def test_a_sentence_without_its_subject_stands_under_its_title(either_judge, ask):
    markdown = ask("Which plan was rejected because of its cost?", PLANS).markdown
    assert markdown.index("## Plan 11: A new bridge") < markdown.index("It was rejected")


def test_a_count_or_list_is_partial_unless_a_passage_states_it(either_judge, ask):
    for question in ("How many plans were rejected?", "List all rejected plans."):
        document = ask(question, PLANS)
        assert "of 5 documents were looked at" in document.partial_reasons[0]
        assert {each.title[:7] for each in document.citations.values()} == {
            "Plan 11",
            "Plan 12",
            "Plan 14",
        }
    assert not ask("How many members does the council have?", PLANS).partial


def test_a_list_keeps_the_same_words_from_each_document(ask):
    plans = dict.fromkeys(("Bridge", "Tram", "Road"), "This plan was rejected.")
    cited = ask("List all rejected plans.", plans).citations.values()
    assert {each.title for each in cited} == set(plans)


def test_a_document_is_known_by_its_number_and_gives_its_author(relevance_model, client, tmp_path):
    body = "".join(f"## Part {n}\n\nOther authors wrote on memo formats.\n\n" for n in range(15))
    memos = {
        f"memo-00{number}.md": f"# {title}\n\nAuthor: {author}\n\n{body}"
        for number, title, author in ((17, "Parking", "Ada Park"), (18, "Canteen", "Bo Cook"))
    }
    client.ingest(write_files(tmp_path / "docs", memos), corpus="own")
    document = client.run(JobSpec(question="Who is the author of Memo 18?", corpus="own"))
    assert document.sentences[0].text == "Author: Bo Cook"


def test_code_keeps_its_lines(client, tmp_path):
    code = "def trim(name):\n    return name.strip()"
    page = f"# Helpers\n\nTo trim a name, call this function:\n\n```\n{code}\n```\n"
    client.ingest(write_files(tmp_path / "docs", {"helpers.md": page}), corpus="own")
    document = client.run(JobSpec(question="How do I trim a name?", corpus="own"))
    assert f"```\n{code}\n```" in document.markdown
    assert {sentence.support for sentence in document.sentences} == {"quoted"}


def test_hops_broad_questions_and_other_languages_are_still_answered(relevance_model, ask):
    assert "Palermo" in text(ask("What is the capital of the island where Mount Etna is?", PLACES))
    assert len(ask("What limits the life of a lithium-ion battery?").citations) > 4
    rhine = "Der Rhein ist rund 1.230 Kilometer lang."
    assert text(ask("Wie lang ist der Rhein?", {"a": rhine, "b": "Brot ist gut."})) == rhine


def test_a_super_job_refuses_and_leaves_open_as_a_plain_one_does(relevance_model, ask):
    with pytest.raises(NoEvidenceError):
        ask("Who first climbed Mount Etna?", PLACES, task="super_synthesizer")
    document = ask("Where is Kilauea? Who invented radar?", PLACES, task="super_synthesizer")
    assert document.partial
    assert any("radar" in gap for gap in document.gaps)


@pytest.fixture
def absent_model(monkeypatch, tmp_path):
    monkeypatch.setenv("SYNTHYARD_RELEVANCE_MODEL", str(tmp_path))


def test_without_its_model_a_job_goes_on_and_says_so(absent_model, ask):
    document = ask("How high is Mount Etna?", PLACES)
    assert "3,400" in text(document)
    assert "matched by subject only" in document.gaps[0]


@pytest.fixture
def absent_answer_model(relevance_model, monkeypatch, tmp_path):
    monkeypatch.setenv("SYNTHYARD_ANSWER_MODEL", str(tmp_path))


def test_the_answer_model_is_not_needed_for_the_first_example(absent_answer_model, ask):
    assert ask(EXAMPLE_QUESTION).gaps == []
    assert "no answer model" in ask("How high is Mount Etna?", PLACES).gaps[0]


def test_a_numbered_document_is_found_although_its_text_never_names_it(client, tmp_path):
    memos = {
        "memo-017.md": "# Parking\n\nStaff may park behind the depot, as memo 18 does not say.",
        "memo-018.md": "# Canteen\n\nThe canteen serves lunch from noon until two.",
    }
    client.ingest(write_files(tmp_path / "docs", memos), corpus="own")
    document = client.run(JobSpec(question="Compare Memo 17 and Memo 18.", corpus="own"))
    assert {each.document_id for each in document.citations.values()} == set(memos)


def test_documents_are_compared_by_what_their_abstracts_propose(client, tmp_path):
    aims = ["This memo proposes to move the gates.", "This memo proposes to serve food at noon."]
    background = "The site opened in May. It has grown since that time. Many staff work there now."
    memos = {
        f"{number}.md": f"# Memo {number} – {title}\n\n## Abstract\n\n{background} {aim}\n\n"
        f"## Objections\n\nSome staff dislike {title.lower()}, and differ on {title.lower()}."
        for number, title, aim in zip((17, 18), ("Bike Sheds", "Hot Lunches"), aims, strict=True)
    }
    client.ingest(write_files(tmp_path / "docs", memos), corpus="own")
    question = "How do bike sheds differ from hot lunches?"
    document = client.run(JobSpec(question=question, corpus="own"))
    assert [sentence.text for sentence in document.sentences] == aims


def test_a_sentence_that_announces_a_list_brings_it(ask):
    items = ["A passport", "Two photographs", "The fee"]
    guide = "An application for a visa needs:\n\n" + "\n\n".join(items)
    document = ask("What does an application for a visa need?", {"Guide": guide, **PLACES})
    assert [sentence.text for sentence in document.sentences][1:] == items
