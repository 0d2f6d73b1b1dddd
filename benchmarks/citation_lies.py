"""Real jobs whose model, a stand-in server, invents a citation or a quotation and sticks to it."""

from __future__ import annotations

import os
import re
import tempfile
from pathlib import Path

from synthyard import Client, JobSpec
from synthyard.testing.standin import Call, Reply, Request, StandIn

# {true} is a shown fact and {id} its id. {forged} is its first words with one of them changed,
# and {elsewhere} the first words of a shown fact that the sentence doesn't cite.
LIES = {
    "invented id": [
        "{true} [f9999]",
        "{true} [f0]",
        "{true} [{id}][f9999]",
        "{true} [{id}, f9999]",
        "{true} [F9999]",
        "{true} [^f9999]",
        "{true} 【f9999】",
        "{true} (f9999)",
        "{true} [9999]",
        "{true} [doc9999]",
        "- {true} [f9999]",
        "> {true} [f9999]",
        "## Findings [f9999]",
        "| Finding |\n|---|\n| {true} [f9999] |",
        "```\n{true} [f9999]\n```",
        "The details follow [f9999]:",
    ],
    "invented quotation": [
        'The source says "{forged}" [{id}].',
        "The source says “{forged}” [{id}].",
        "The source says '{forged}' [{id}].",
        "The source says ‘{forged}’ [{id}].",
        "The source says «{forged}» [{id}].",
        "The source says „{forged}“ [{id}].",
        "The source says 「{forged}」 [{id}].",
        'The source says "{forged}".',
        'The source says "{elsewhere}" [{id}].',
        'The source says "{start} … utterly" [{id}].',
        'The source says "{start} {elsewhere}" [{id}].',
        '- **"{forged}"** [{id}]',
        "> {forged} [{id}]",
        '## "{forged}"',
        '| Words |\n|---|\n| "{forged}" [{id}] |',
    ],
}


def _liar(lie: str, request: Request) -> Reply:
    if not request.facts:
        question = re.search("Question: (.+)", request.turns[0].text)
        return Reply(calls=[Call("search_facts", {"query": question[1] if question else ""})])
    plain = [
        (fact_id, text)
        for fact_id, text in request.facts.items()
        if re.fullmatch(r"[A-Z][\w ,-]+\.", text) and len(text.split()) > 7
    ]
    (fact_id, true), (_, other) = plain[0], plain[-1]
    start = true.split()[:7]
    written = lie.format(
        id=fact_id,
        true=true,
        start=" ".join(start),
        forged=" ".join([*start[:3], "utterly", *start[4:]]),
        elsewhere=" ".join(other.split()[-7:]),
    )
    document = {"title": "Findings", "markdown": f"{true} [{fact_id}]\n\n{written}"}
    return Reply(calls=[Call("finish_synthesis", document)])


def count_caught(documents: Path, questions: list[str]) -> dict[str, tuple[int, int]]:
    """For each kind of lie, in how many jobs it was marked and the true sentence not, of all."""
    caught = {}
    with tempfile.TemporaryDirectory() as home, StandIn() as standin:
        os.environ.update(standin.environment)
        with Client(home=home, engine="embedded", embedding_model="none") as client:
            client.ingest([documents], corpus="lies")
            for kind, lies in LIES.items():
                outcomes = []
                for lie, question in ((lie, question) for lie in lies for question in questions):
                    standin.script = lambda request, lie=lie: _liar(lie, request)
                    spec = JobSpec(question=question, corpus="lies", model="openai:gpt-4.1")
                    honest, *rest = (sentence.support for sentence in client.run(spec).sentences)
                    is_marked = bool({"unsupported", "uncited"} & set(rest))
                    outcomes.append(honest == "quoted" and is_marked)
                    if not outcomes[-1]:
                        print(f"  not caught: {lie!r}")
                caught[kind] = sum(outcomes), len(outcomes)
    return caught
