"""Cells found with no language model, by words alone."""

import pytest

from synthyard_agents.tables.choosing import Weighed, allowing_for_length
from synthyard_agents.tables.spans import cut
from tests.support.tables import document, value


@pytest.mark.parametrize(
    ("quote", "column", "expected"),
    [
        ("The rent is $900 and the deposit is $1,800.", "deposit", "$1,800"),
        ("The rent is $900 and the deposit is $1,800.", "rent (number)", 900),
        ("The rent is $200 per week, including water.", "the rent", "$200 per week"),
        ("A pet deposit of $300 is due.", "deposit: the security deposit", None),
        ("The security deposit is $900.", "pet deposit", None),
        ("The deposit is 3,600 pounds.", "deposit", "3,600 pounds"),
        ("The deposit is two months' rent.", "deposit", "two months' rent"),
        ("The rent is 1950 per month.", "rent", "1950 per month"),
        ("The rent is due on the 15th.", "rent", None),
        ("A bond of $700 is held.", "a: the deposit", "$700"),
        ("The Landlord may enter on 24 hours' notice.", "notice period", None),
        ("Give sixty (60) days' notice to leave.", "notice period", "sixty (60) days"),
        ("It runs from 1 May 2024 until 30 April 2025.", "end date (date)", "2025-04-30"),
        ('Oak Ltd ("Landlord") lets to Ann Lee ("Tenant").', "tenant", "Ann Lee"),
        ("Tenant: Ann Lee Monthly rent: $900 Pets: no", "tenant", "Ann Lee"),
        ("Item: Late fee; Details: $50", "late fee", "$50"),
        ("No pets are allowed.", "pets: Are pets allowed?", "No pets are allowed."),
        ("The deposit may not be used as the last month's rent.", "deposit", None),
        ("The lease runs for 6 months.", "a: how long the lease runs", "6 months"),
        ("The alarm is tested every 6 months of the term.", "lease term", None),
        ("Start date: 1 May 2024", "start: the first day of the term", "1 May 2024"),
        ("A bond of $700 is held.", "deposit: the sum held against damage or default", "$700"),
        ("The flat is located at 12 Mill Lane, Ashford.", "address", "12 Mill Lane, Ashford"),
        ("The flat at 12 Mill Lane is let to the Tenant.", "tenant", None),
        ("The deposit is $900.", "deposit: How large is the deposit?", "$900"),
        ("Furnished: no", "furnished (yes/no)", False),
        ("Die Kaution beträgt 900 €.", "Kaution: die Kaution", "Die Kaution beträgt 900 €."),
        ("Die Miete beträgt 900 €.", "Kaution: die Kaution", None),
        ("押金为九百元。", "押金：押金是多少", "押金为九百元。"),
    ],
)
def test_by_words(quote, column, expected):
    assert value(document(quote, "The garden is shared."), column) == expected


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ("status: the PEP's status", "Final"),
        ("version: the Python version", "3.10"),
        ("by: who wrote it", "Ann Lee, Bo Ray"),
        ("sponsor group", None),
        ("date: the date of the vote", None),
        ("proposal: what it proposes", "This PEP proposes a new way to match patterns."),
    ],
)
def test_a_documents_own_fields_answer_only_what_they_mean(column, expected):
    text = document(
        "A sponsor group is not needed.",
        "Patterns are found in a great many programs.",
        "This PEP proposes a new way to match patterns.",
        status="Final",
        python_version="3.10",
        author="Ann Lee <ann@example.com>, Bo Ray <bo at example.com>",
        date="2020-01-05",
    )
    assert value(text, column) == expected


def test_a_list_of_references_answers_nothing():
    entry, clause = "[1] Why the rent is $900 (2019).", "With two referees, the rent is $900."
    assert value(document(entry, heading="7. References"), "rent") is None
    assert value(document(clause, heading="7. References"), "rent") == "$900"


def test_the_same_doubtful_words_count_for_less_in_a_long_document():
    offered = [Weighed(1.0, None)]
    short, long, huge = (allowing_for_length(offered, n)[0].logit for n in (5, 200, 10**6))
    assert short == 1.0 > 0 > long > huge > -2


@pytest.mark.parametrize(
    "whole", ["{NAME}.{EXT}", "(a) or (b)", "“the bends”", '"stubs" or "types"']
)
def test_a_span_gets_back_the_mark_that_pairs_with_one_of_its_own(whole):
    text, end = f"It is {whole} (so to say).", 6 + len(whole)
    assert cut(text, (6, end - 1)) == cut(text, (6, end)) == whole
    assert cut(text, (7, end)) == whole
    assert cut("It is (a flat).", (7, 13)) == "a flat"
