"""Columns as people write them, and typed values as documents spell them."""

import pytest

from synthyard_base.settings import load_settings
from synthyard_corpus.passage import Passage
from synthyard_synthesis.documents.support.claims import ClaimChecker
from synthyard_synthesis.tables.checking import check_cell
from synthyard_synthesis.tables.columns import Column, ValueType, parse_columns
from synthyard_synthesis.tables.questions import as_statement, type_of
from synthyard_synthesis.tables.values import Typed, read_value

NUMBER, DATE, BOOLEAN, LIST = map(ValueType, ("number", "date", "boolean", "list"))
FURNISHING = ValueType("choice", ("furnished", "partly furnished"))


@pytest.mark.parametrize(
    ("written", "column"),
    [
        ("rent:the rent", Column("rent", "the rent")),
        ("late_fee", Column("late_fee", "late fee")),
        ("Who came at 10:30?", Column("Who came at 10:30?", "Who came at 10:30?")),
        ("租金：每月租金", Column("租金", "每月租金")),
        ("Rent (USD): the rent: net", Column("Rent (USD)", "the rent: net")),
        ("start (Date): its start", Column("start", "its start", DATE)),
        ("pets: Are pets allowed (yes / no)?", Column("pets", "Are pets allowed?", BOOLEAN)),
        ("f (furnished | partly furnished)", Column("f", "f", FURNISHING)),
    ],
)
def test_a_column_is_read_as_it_was_meant(written, column):
    assert Column.parse(written) == column


@pytest.mark.parametrize("written", [[": the rent"], [" "], ["rent: a", "Rent: b"]])
def test_each_column_needs_a_name_of_its_own(written):
    with pytest.raises(ValueError, match="name"):
        parse_columns(written)


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("the monthly rent", "number"),
        ("How many days of leave?", "number"),
        ("the date of the rent review", "date"),
        ("Are pets allowed?", "boolean"),
        ("Is it a flat or a house?", "text"),
        ("the notice period", "text"),
        ("the Python version", "text"),
        ("who pays the deposit", "text"),
        ("the bank that holds the deposit", "text"),
        ("What does the tenant pay for?", "text"),
        ("What does the tenant owe if the rent is late?", "number"),
        ("the first day of the term", "date"),
        ("the day of the week on which bins go out", "text"),
        ("the method of payment", "text"),
    ],
)
def test_the_wording_gives_the_type(question, kind):
    assert type_of(Column("x", question)).kind == kind


@pytest.mark.parametrize(
    ("text", "value_type", "typed"),
    [
        ("$1,250.50 per month", NUMBER, Typed(1250.5, "$")),
        ("1.250,00 €", NUMBER, Typed(1250, "€")),
        ("1.250 €", NUMBER, Typed(1250, "€")),
        ("3.125%", NUMBER, Typed(3.125, "%")),
        ("1.2 million euros", NUMBER, Typed(1_200_000, "euros")),
        ("twelve (12) months", NUMBER, Typed(12, "months")),
        ("$900 or $950", NUMBER, None),
        ("none", NUMBER, None),
        ("the 1st day of March, 2024", DATE, Typed("2024-03-01")),
        ("05-Jul-2001", DATE, Typed("2001-07-05")),
        ("1. März 2024", DATE, Typed("2024-03-01")),
        ("in March 2024", DATE, Typed("2024-03")),
        ("25/3/2024", DATE, Typed("2024-03-25")),
        ("3/5/2024", DATE, None),
        ("30 February 2024", DATE, None),
        ("Yes, with consent", BOOLEAN, Typed(True)),
        ("No.", BOOLEAN, Typed(False)),
        ("No more than two cats", BOOLEAN, None),
        ("It is partly furnished", FURNISHING, Typed("partly furnished")),
        ("not furnished", FURNISHING, None),
        ("Ann, Bo and Cy", LIST, Typed(["Ann", "Bo", "Cy"])),
        ("Lee, Ann; Ray, Bo", LIST, Typed(["Lee, Ann", "Ray, Bo"])),
    ],
)
def test_a_value_is_typed_only_where_it_is_plain(text, value_type, typed):
    assert read_value(text, value_type) == typed


@pytest.mark.parametrize(
    ("question", "statement"),
    [
        ("Is remote work allowed on Fridays?", "Remote work is allowed on Fridays."),
        ("Can the tenant sublet?", "The tenant can sublet."),
        ("whether there is a garage", "There is a garage."),
    ],
)
def test_a_question_becomes_the_claim_that_a_yes_makes(question, statement):
    assert as_statement(question) == statement


@pytest.mark.parametrize(
    ("typed", "support"),
    [
        (Typed(1250, "$"), "quoted"),
        (Typed("$1,250"), "quoted"),
        (Typed(1250, "€"), "unsupported"),
        (Typed(1200, "$"), "unsupported"),
        (Typed("2025-03"), "quoted"),
    ],
)
def test_a_typed_value_is_checked_against_its_passage(typed, support):
    quote = "From 1 March 2025 the Tenant shall pay $1,250 per month."
    cited = [Passage(document_id="a", title="Lease", locator="", quote=quote)]
    checker, column = ClaimChecker(load_settings()), Column("rent", "the monthly rent")
    assert check_cell(checker, column, typed, cited, by_model=True).support == support
    weekly = check_cell(
        checker, Column("rent", "the weekly rent"), Typed("$1,250"), cited, by_model=True
    )
    assert weekly.support == "unsupported"
