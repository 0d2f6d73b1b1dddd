"""Questions about documents as wholes."""

import pytest

from synthyard import JobSpec
from tests.support.corpus import write_files

AIMS = ["This memo proposes to move the gates.", "This memo proposes to serve food at noon."]
REASONS = ["Too many wheels were stolen last year.", "The staff go hungry in the winter."]
THANKS = "The Oak Trust gave the money."


@pytest.fixture
def ask(client, tmp_path):
    titles, statuses = ("Bike Sheds", "Hot Lunches"), ("Rejected", "Final")
    memos = {
        f"{n}.md": f"---\nstatus: {statuses[n]}\n---\n\n# Memo 1{n} – {titles[n]}\n\n"
        f"## Abstract\n\n{AIMS[n]}\n\n## Motivation\n\n{REASONS[n]}\n\n"
        f"## Acknowledgements\n\n{THANKS}\n\n## Copyright\n\nThis memo is in the public domain."
        for n in range(2)
    }
    client.ingest(write_files(tmp_path / "docs", memos), corpus="own")

    def run(question, **options):
        document = client.run(JobSpec(question=question, corpus="own", **options))
        return [sentence.text for sentence in document.sentences]

    return run


def test_which_document_is_answered_by_its_abstract_and_its_status(ask):
    status = "“Memo 10 – Bike Sheds” has the status “Rejected”."
    assert ask("Which memo proposed bike sheds?") == [AIMS[0], status]


def test_what_a_document_proposes_is_in_its_abstract(ask):
    assert ask("What does Memo 11 propose?")[0] == ask("What is Hot Lunches about?")[0] == AIMS[1]


def test_why_is_answered_by_its_motivation(ask):
    assert ask("Why was Memo 11 written?")[:2] == [AIMS[1], REASONS[1]]


def test_each_side_of_a_comparison_gets_its_share_of_the_words(ask):
    assert ask("Compare Memo 11 and Memo 10", max_words=30) == AIMS[::-1]


def test_thanks_and_notices_are_found_only_when_they_are_asked_for(ask, client):
    assert not {THANKS, "This memo is in the public domain."} & {*ask("Tell me of the bike sheds")}
    assert THANKS in ask("Who gave the money for the bike sheds?")
