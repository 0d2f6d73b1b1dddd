"""How often the search finds the gold documents, beside BM25, with one setting for all sets.

Usage: python benchmarks/retrieval.py [--home FOLDER] [SET...]

A set is a folder with corpus.jsonl and questions.jsonl, or the name of one in ../shared/data.
Embedding takes minutes. With --home, a second run reuses it.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from statistics import mean

import bm25s
import Stemmer
from retrieval_chains import chain_questions

from synthyard import Client

DATA = Path(__file__).parents[2] / "shared/data"
SETS = ("2wiki", "hotpotqa", "scholarqa", "xquad-en", "xquad-de", "xquad-zh")


def read_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def measure_of(name):
    """The number of documents that count, and whether all gold ones must be among them."""
    if name.startswith("xquad"):
        return 5, False
    return (10, False) if name.startswith("scholarqa") else (8, True)


def score(search, questions, k, needs_all):
    recalls = [
        len(set(search(each["question"], k)) & set(each["gold"])) / len(set(each["gold"]))
        for each in questions
    ]
    return mean(recall == 1 if needs_all else recall for recall in recalls)


def bm25_search(documents):
    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    index = bm25s.BM25()
    texts = [f"{document['title']} {document['text']}" for document in documents]
    index.index(bm25s.tokenize(texts, **options), show_progress=False)

    def search(query, k):
        found, _ = index.retrieve(bm25s.tokenize(query, **options), k=k, show_progress=False)
        return [documents[number]["id"] for number in found[0]]

    return search


def own_search(client, corpus):
    return lambda query, k: [h.document_id for h in client.search(query, corpus=corpus, k=k).hits]


def report(folder, client, offline):
    documents = read_lines(folder / "corpus.jsonl")
    if notice := client.ingest(folder / "corpus.jsonl", corpus=folder.name).notice:
        sys.exit(notice)
    searches = (bm25_search(documents), *(own_search(c, folder.name) for c in (offline, client)))
    sets = {folder.name: read_lines(folder / "questions.jsonl")}
    if folder.name == "2wiki":
        sets |= {f"2wiki, {hops} hops": chain_questions(documents, hops) for hops in (3, 4)}
    k, needs_all = measure_of(folder.name)
    measure = f"all gold in the top {k}" if needs_all else f"recall at {k}"
    for name, questions in sets.items():
        figures = " | ".join(f"{score(each, questions, k, needs_all):.3f}" for each in searches)
        print(f"| {name} | {len(questions)} | {measure} | {figures} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=SETS)
    parser.add_argument("--home")
    arguments = parser.parse_args()
    folders = [Path(name) if Path(name).is_dir() else DATA / name for name in arguments.sets]
    if missing := [str(folder) for folder in folders if not folder.is_dir()]:
        return print(f"skipped: there is no data at {', '.join(missing)}")
    print(
        "| set | questions | measure | bm25s | without embeddings | Synthyard |\n"
        + "|---" * 6
        + "|"
    )
    with tempfile.TemporaryDirectory() as scratch:
        yard = {"home": arguments.home or scratch, "engine": "embedded", "database_url": ""}
        with Client(**yard) as client, Client(**yard, embedding_model="none") as offline:
            for folder in folders:
                report(folder, client, offline)
    return None


if __name__ == "__main__":
    main()
