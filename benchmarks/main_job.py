"""The whole way of a job with no model: how many questions end in a true, well-aimed document.

    python -m benchmarks.main_job [--engine embedded|hatchet] [FOLDER]

FOLDER holds corpus.jsonl and questions.jsonl. Hatchet needs HATCHET_CLIENT_TOKEN.
"""

import argparse
import json
import os
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from synthyard import Client, JobSpec
from tests.support.postgres import Postgres
from tests.support.yard import ROOT, serving


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "../shared/data/hotpotqa")
    parser.add_argument("--engine", default="embedded", choices=["embedded", "hatchet"])
    options = parser.parse_args()
    if not options.folder.is_dir():
        sys.exit(f"Skipped: there is no data at {options.folder}.")
    texts = {row["id"]: row["text"] for row in _rows(options.folder / "corpus.jsonl")}
    questions = _rows(options.folder / "questions.jsonl")
    with ExitStack() as stack:
        os.environ["SYNTHYARD_HOME"] = stack.enter_context(tempfile.TemporaryDirectory())
        url = (
            stack.enter_context(Postgres()).new_database() if options.engine == "hatchet" else None
        )
        client = stack.enter_context(Client(engine=options.engine, database_url=url))
        stack.enter_context(serving(client))
        client.ingest(options.folder / "corpus.jsonl", corpus="set")
        jobs = client.enqueue_many(JobSpec(question=q["question"], corpus="set") for q in questions)
        statuses = client.wait_many([job.job_id for job in jobs])
        cited = [
            (question, list(client.result(status.job_id).citations.values()))
            for question, status in zip(questions, statuses, strict=True)
            if status.status == "succeeded"
        ]
        (corpus,) = client.corpora()
    quotes = [citation for _, citations in cited for citation in citations]
    on_gold = sum(any(c.document_id in q["gold"] for c in citations) for q, citations in cited)
    print(
        f"{options.engine}, embeddings {corpus.embedding_model}: {len(cited)} of {len(questions)} "
        f"succeeded, {on_gold} cite a gold document, and "
        f"{sum(c.quote in texts[c.document_id] for c in quotes)} of {len(quotes)} quotes are in "
        "the document that they cite."
    )


def _rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


if __name__ == "__main__":
    main()
