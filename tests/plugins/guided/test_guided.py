"""What `langgraph-guided` makes of a small model's prose."""

import pytest

from synthyard.testing import ProviderConformance
from synthyard.testing.standin import Reply
from synthyard_langgraph.guided.finding import Finder, Reading

WHY_CLOSED = "The Harlow Dam was closed in 2019 because of cracks in its spillway."
WHEN = "When was the Harlow Dam closed?"
ANSWER, AGAIN = "Answer from the text", "own words"


class TestConformance(ProviderConformance):
    provider_id = "langgraph-guided"


def run(bench, question=WHEN, **options):
    options = {"model": "ollama:tiny", "provider": "langgraph-guided", **options}
    return bench.run(question=question, **options)


def texts(bench, status):
    return [sentence.text for sentence in bench.document(status).sentences]


def test_the_graph_cites_the_models_prose_and_adds_the_best_quote(bench, model):
    model.replies = {ANSWER: "According to the text, the **Harlow Dam** closed in 2019 [f7]."}
    document = bench.document(run(bench))
    prose, quote = document.sentences
    assert (prose.text, quote.text) == ("The Harlow Dam closed in 2019.", WHY_CLOSED)
    assert [document.citations[each].quote for each in prose.citations] == [WHY_CLOSED]
    assert not document.partial
    for request in bench.requests:
        assert not request.tools and len(request.turns) == 1 and request.max_output_tokens < 200
        assert request.body["options"]["num_ctx"] == 4096
        assert request.body["options"]["temperature"] == 0


@pytest.mark.parametrize(
    "reply",
    [
        "The Harlow Dam was closed in 2017.",
        "The Harlow Dam was closed after angry farmers flooded the valley.",
        "2019",
        '{"answer": [',
        Reply(""),
        Reply("The Harlow Dam was closed in", ending="truncated"),
        Reply("The Harlow Dam was closed.", ending="refused"),
    ],
)
def test_a_reply_that_fails_twice_gives_way_to_its_quote(bench, model, reply):
    model.replies = {ANSWER: reply, AGAIN: reply}
    document = bench.document(run(bench, model="openai:tiny"))
    assert [(each.support, each.text) for each in document.sentences] == [("quoted", WHY_CLOSED)]
    assert not document.partial


def test_a_sentence_that_fails_is_written_again_from_its_fact(bench, model):
    model.replies = {ANSWER: "The dam was closed in 2017.", AGAIN: "The dam was closed in 2019."}
    assert texts(bench, run(bench)) == ["The dam was closed in 2019.", WHY_CLOSED]
    assert "owns" not in bench.requests[-1].turns[0].text


def test_a_sentence_that_joins_two_facts_gives_way_to_both_quotes(bench, model):
    model.replies = {ANSWER: "The Wend Water Board closed the Harlow Dam in 2019."}
    status = run(bench, "When did the Wend Water Board close the Harlow Dam?")
    assert texts(bench, status) == [WHY_CLOSED, "The Wend Water Board owns the Harlow Dam."]


def test_a_sentence_goes_with_the_failed_one_that_it_leans_on(bench, model):
    said = "The Harlow Dam was closed in 2017. It was closed because of cracks in its spillway."
    model.replies = {ANSWER: said, AGAIN: said}
    assert texts(bench, run(bench)) == [WHY_CLOSED]


def test_quotes_that_were_not_neighbours_stand_apart_and_keep_their_subject(bench, model):
    text = "The Eel Weir was built of oak. It was rebuilt in 1950. Otters live there. "
    text += "The Eel Weir was rebuilt again in 1990."
    bench.client.ingest_bytes({"weir.txt": text.encode()}, corpus="weirs")
    said = "The Eel Weir was rebuilt in 1950 and again in 1990 by kings and bishops of Wessex."
    model.replies = {"Say what": said, AGAIN: said}
    markdown = bench.document(run(bench, "Describe the Eel Weir", corpus="weirs")).markdown
    assert "> The Eel Weir was built of oak. [1] It was rebuilt in 1950. [2]\n\n> The" in markdown


def test_passages_that_the_model_turns_down_are_no_evidence(bench, model):
    model.replies = {"Yes or No": "No."}
    assert run(bench, "Who designed the Harlow Dam?").status == "no_evidence"


def test_a_yes_to_a_passage_on_another_subject_does_not_count(bench):
    question = "Which Roman emperor taxed olive oil in a town?"
    assert run(bench, question).status == "no_evidence"


def test_the_model_splits_a_question_and_an_unanswered_part_is_a_gap(bench, model):
    model.replies = {"Split": f"1. {WHEN}\n2. Who painted the frescoes?", ANSWER: WHY_CLOSED}
    document = bench.document(run(bench, f"{WHEN[:-1]}, and who painted the frescoes?"))
    assert [sentence.text for sentence in document.sentences] == [WHY_CLOSED]
    assert document.gaps == ["No passage was found that answers this: Who painted the frescoes?"]


def test_a_split_into_other_questions_is_not_used(bench, model):
    model.replies = {"Split": "Who built the Forth Bridge?\nWhen did the Forth Bridge open?"}
    status = run(bench, question := f"{WHEN[:-1]}, and who owns it?")
    assert [call.arguments["query"] for call in bench.calls(status)] == [question]


def test_a_model_that_thinks_first_gets_more_output(bench, model):
    model.replies = {ANSWER: Reply(f"<think>{'Hm. ' * 200}</think>The dam was closed in 2019.")}
    assert texts(bench, run(bench))[0] == "The dam was closed in 2019."


def test_a_job_that_cannot_pay_for_a_call_quotes_what_it_found(bench):
    document = bench.document(run(bench, token_budget=20))
    assert [sentence.text for sentence in document.sentences] == [WHY_CLOSED]
    assert document.partial and not bench.requests


def test_long_passages_fit_a_window_of_4096_tokens(bench):
    bench.standin.context_window = 4096
    filler = " ".join(f"灯塔第{number}号记录已经归档。" for number in range(600))
    bench.client.ingest_bytes({"a.txt": f"{filler} 灯塔由太阳能供电。".encode()}, corpus="long")
    status = run(bench, "灯塔由什么供电？", corpus="long")
    assert "灯塔由太阳能供电。" in texts(bench, status)
    assert bench.requests and not any(request.was_cut for request in bench.requests)


def test_a_prompt_too_long_for_the_window_is_named_as_the_cause(bench):
    bench.standin.context_window = 4096
    status = run(bench, system_prompt="Write for a harbour engineer. " * 900)
    assert status.error_kind == "context_overflow" and "Shorten the prompt" in status.error


def test_a_super_job_plans_scopes_and_puts_a_checked_summary_above_them(bench, model):
    scopes = [WHEN, "When did salmon return to the Wend River?"]
    question = "Explain the Harlow Dam and the Wend River."
    model.replies = {
        "Topic:": "\n".join([*scopes, "How do volcanoes erupt?"]),
        f"{question}\n\nSay": "Salmon returned in 2021. The Harlow Dam was closed in 1802.",
        f"salmon return to the Wend River?\n\n{ANSWER}": "Salmon returned to the river in 2021.",
    }
    status = run(bench, question, task="super_synthesizer", scope_count=2)
    document = bench.document(status)
    assert document.sentences[0].text == "Salmon returned in 2021."
    assert all(f"## {scope}" in document.markdown for scope in scopes)
    assert WHY_CLOSED in document.markdown and "1802" not in document.markdown


def test_quoted_code_stays_a_whole_block(bench, model):
    code = "with open_gate(level=3) as gate:\n    gate.close(after=10)"
    text = f"# Gates\n\n```\n{code}\n```\n"
    bench.client.ingest_bytes({"gates.md": text.encode()}, corpus="code")
    model.replies = {"Text:": Reply("")}
    document = bench.document(run(bench, "Explain open_gate and gate.close.", corpus="code"))
    assert [(each.support, each.text) for each in document.sentences] == [("quoted", code)]


def test_one_long_document_does_not_fill_the_survey(bench):
    parts = (f"## Part {n}\n\nThe harbour crane number {n} lifts cargo." for n in range(20))
    files = {"cranes.md": "\n\n".join(parts), "tugs.md": "Two tugs serve the harbour at night."}
    bench.client.ingest_bytes({name: text.encode() for name, text in files.items()}, corpus="port")
    run(bench, "Explain the harbour cranes' cargo.", corpus="port", task="super_synthesizer")
    assert files["tugs.md"] in bench.requests[0].turns[0].text


def test_a_fact_that_adds_nothing_to_the_question_is_not_quoted(bench, model):
    model.replies = {ANSWER: "The dam on the Wend River was closed in 2019 for spillway cracks."}
    assert texts(bench, run(bench, "Name the year in which the Harlow Dam closed.")) == [WHY_CLOSED]


def test_a_follow_up_is_searched_for_with_its_subject(bench):
    status = run(bench, "And who owns it?", follow_up=run(bench).job_id)
    assert bench.calls(status)[0].arguments == {"query": "Who owns Harlow Dam?"}
    assert "The Wend Water Board owns the Harlow Dam." in texts(bench, status)


def test_an_overview_and_a_count_cover_every_document_and_need_no_call(bench):
    overview = bench.document(run(bench, "What are the main themes?"))
    assert {each.document_id for each in overview.citations.values()} >= {"dam", "river", "town"}
    assert "4" in texts(bench, run(bench, "How many documents are there?"))[0]
    assert not bench.requests


def test_a_list_from_the_best_passages_says_that_it_is_not_whole(bench):
    document = bench.document(run(bench, "List all the rivers that flood in spring."))
    assert "no full count or list" in document.partial_reasons[-1]


HOMES = "Of the homes, 19.3% had a female owner and 7.4% had a male owner."


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        ("What share of the homes had a female owner?", "Of the homes, 7.4% had a female owner."),
        ("Did the homes have a female owner?", "The text defines homes that had a female owner."),
        ("Did the homes have a female owner?", f"No, {HOMES}"),
    ],
)
def test_what_the_check_cannot_judge_gives_way_to_the_sources_words(bench, model, question, reply):
    bench.client.ingest_bytes({"homes.txt": HOMES.encode()}, corpus="homes")
    model.replies = {ANSWER: reply, AGAIN: reply}
    assert texts(bench, run(bench, question, corpus="homes")) == [HOMES]


def test_a_doubtful_passage_is_not_put_in_the_questions_words(bench, model, monkeypatch):
    async def finds_little(self, question, fact_ids):
        return Reading(next(f for f in fact_ids if self.shown[f].quote == WHY_CLOSED), "2019", -1)

    monkeypatch.setattr(Finder, "answering_fact", finds_little)
    reply = "Inspectors closed the Harlow Dam in 2019 because of cracks in its spillway."
    model.replies = {ANSWER: reply, AGAIN: reply}
    status = run(bench, "When did inspectors close the Harlow Dam?")
    assert texts(bench, status) == [WHY_CLOSED] and bench.document(status).partial


def test_a_follow_up_is_answered_from_the_fields_of_the_threads_document(bench):
    head = b"---\nauthor: %s\n---\n"
    files = {
        "dam.md": head % b"Water Board" + b"# Harlow Dam\n\nThe Harlow Dam was built in 1931.",
        "mill.md": head % b"Mill Trust" + b"# Mill\n\nThe mill was sold in 1950.",
    }
    bench.client.ingest_bytes(files, corpus="works")
    first = run(bench, "When was the Harlow Dam built?", corpus="works")
    later = run(bench, "Who wrote it?", corpus="works", follow_up=first.job_id)
    assert "author “Water Board”" in texts(bench, later)[0]
