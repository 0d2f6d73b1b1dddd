"""Cells that the real default models confirm, or don't."""

import pytest

from synthyard import JobSpec, UnavailableError
from synthyard.testing import Yard
from synthyard.testing.standin import Reply
from synthyard_agents import CellFinder, Column, Found
from synthyard_agents.tables.verifier import Verifier
from synthyard_base.settings import Settings, load_settings
from tests.support.tables import document, value, values

pytestmark = pytest.mark.slow


@pytest.fixture
def models():
    names = ("relevance_model", "answer_model", "verifier_model")
    defaults = {name: Settings.model_fields[name].default for name in names}
    try:
        Verifier.open(load_settings(**defaults))
    except UnavailableError as error:
        pytest.skip(error.cause)
    return defaults


@pytest.mark.parametrize(
    ("quote", "column", "expected"),
    [
        ("The bridge was painted dark red.", "a: What colour was the bridge painted?", "dark red"),
        ("The bridge was painted dark red.", "a: Which engineer designed the bridge?", None),
        (
            "A car in the fire lane is towed, at a charge of $85.",
            "a: the monthly parking fee",
            None,
        ),
        ("Your car may stand in the yard for $35 a month.", "parking fee", "$35 a month"),
    ],
)
def test_an_answer_is_told_from_a_look_alike(models, quote, column, expected):
    assert value(document(quote, "It is steel."), column, **models) == expected


def test_a_word_of_the_title_can_be_an_answer(models):
    text = document("We add a new module, tomllib, to read it.", title="tomllib: Reading TOML")
    assert value(text, "module: What is the name of the new module?", **models) == "tomllib"


def test_a_heading_does_not_answer_yes_for_the_sentence_under_it(models):
    quote = "The inventory is kept at the agent's office, and may be seen on weekdays."
    assert (
        value(document(quote, heading="Furnished"), "a (yes/no): Is it furnished?", **models)
        is None
    )


def test_without_the_verifier_cells_are_still_found_and_the_notice_says_why(models, tmp_path):
    finder = CellFinder(load_settings(**models | {"verifier_model": str(tmp_path)}))
    text = document("Your car may stand in the garage for $35 a month.")
    assert finder.find_all(text, [Column.parse("parking fee")])["parking fee"].text == "$35 a month"
    assert "lacks one of" in finder.notice


def test_a_small_models_answer_stands_only_if_it_is_confirmed(models):
    said = {"painted": "dark red", "opened": "1932", "designed": "Ann Lee", "toll": "Not stated."}

    def guesses(request):
        question = request.turns[-1].text.partition("Question: ")[2].partition("?")[0]
        return Reply(next(reply for word, reply in said.items() if word in question))

    text = "Ann Lee painted the bridge dark red. It opened on 19 March 1932. The toll is $4."
    columns = [
        "colour: What colour was the bridge painted?",
        "opened: When was the bridge opened?",
        "designer: Who designed the bridge?",
        "toll: How much is the toll?",
    ]
    with Yard(script=guesses, **models) as yard:
        yard.ingest({"bridge.md": text})
        spec = {"corpus": "test", "model": "ollama:small", "provider": "langgraph-guided"}
        table = yard.client.tabulate(JobSpec(columns=columns, **spec))
    cells = [values(table, name)[0] for name in ("colour", "opened", "designer", "toll")]
    assert cells == ["dark red", "1932-03-19", None, 4]


def test_a_small_model_can_add_what_the_finder_misses(models):
    text = document("The last train leaves from the old harbour halt, beyond the salt works.")
    column = Column.parse("a: Where does the last train leave from?")
    finder = CellFinder(load_settings(**models))
    finder.find_all = lambda *_: {"a": None}
    said = Found.of("the old harbour halt", None, text.passages)
    assert finder.vetted(said, text, column) == said
