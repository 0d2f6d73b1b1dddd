"""Fitting the cell finder's weights, on wordings and articles that no figure is measured on."""

import json
import random
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple
from unittest.mock import patch
from zlib import crc32

import numpy as np

from benchmarks.tables import accuracy, documents
from synthyard_agents import AnswerModel, Column, RelevanceModel
from synthyard_agents.tables import vocabulary
from synthyard_agents.tables.candidates import Search
from synthyard_agents.tables.choosing import in_doubt, verifier_signals, weigh
from synthyard_agents.tables.document import DocumentText
from synthyard_agents.tables.verifier import Verifier
from synthyard_corpus.search.view import open_view
from synthyard_corpus.snapshots.catalog import current_snapshot

KINDS = {
    **dict.fromkeys(("leases", "leases_crowded", "leases_plain", "leases_varied"), 18),
    **dict.fromkeys(("leases_formal", "leases_terse", "grants", "services"), 12),
    **dict.fromkeys(("offers", "studies"), 12),
}
# XQuAD's first articles.
ARTICLES = 12
_FOR = ("digits", "entry", "label", "near", "relevance", "role_beside", "sure", "words")
_AGAINST = (
    *("behind", "doubtful", "lacks_topic", "other_topic"),
    *("outdone", "passed_over", "recurring"),
)
_PENALTY = 0.2
# People's questions must outweigh the generated ones, most of which have an answer.
_PEOPLE = 8.0
_MODULE = '''"""How much each sign counts towards a candidate's being right.

These are logistic regressions, as `python -m benchmarks.tables fit` prints them.
"""

# The best model at hand, and the column's `Wording.style`.
_CASES = (
{cases})
# Each sign's weight in each of those cases.
_SIGNS: dict[str, tuple[float, ...]] = {{
{rows}}}
WEIGHTS = {{case: {{k: row[at] for k, row in _SIGNS.items()}} for at, case in enumerate(_CASES)}}
# By style, for a candidate that the verifier has read. "earlier" is its logit by the weights above.
WITH_VERIFIER = {{
{again}}}'''


class Cell(NamedTuple):
    document: DocumentText
    column: str
    answer: str | None
    is_right: Callable
    weight: float = 1.0


def fit_all(client, folder):
    """The text of `synthyard_agents/tables/weights.py`."""
    cells = [*_generated(client), *_xquad(client, folder)]
    kinds = (RelevanceModel, AnswerModel, Verifier)
    relevance, answers, verifier = (each.open(client.settings) for each in kinds)
    searched = [
        each
        for models in ((relevance, answers), (relevance, None), (None, None))
        for each in _searched(cells, *models)
    ]
    fitted = _fit_each(_examples(searched))
    again = _fit_each(_verified(searched, verifier, fitted))
    rows = (
        f'    "{name}": {tuple(each.get(name, 0) for each in fitted.values())},\n'
        for name in sorted({name for each in fitted.values() for name in each})
    )
    return _MODULE.format(
        cases="".join(f'    "{case}",\n' for case in fitted),
        rows="".join(rows),
        again="".join(f'    "{style}": {json.dumps(each)},\n' for style, each in again.items()),
    )


def _searched(cells, relevance, answers):
    """The vocabulary was written with these wordings in view, and will know others less well.

    So each cell comes again with half of it, and with none, as a column on another subject would.
    """
    for known in (vocabulary.topics(), _half_of_the_vocabulary(), []):
        with patch("synthyard_agents.tables.matching.topics", return_value=known):
            for cell in cells:
                search = Search(cell.document, Column.parse(cell.column), relevance, answers)
                yield cell, search, search.candidates()


def _half_of_the_vocabulary():
    """A topic keeps its first word, and a column can still ask for it by any."""
    chance, thinned = random.Random(0), []
    for line, whole in zip(
        vocabulary.TOPICS.strip().splitlines(), vocabulary.topics(), strict=True
    ):
        sorts, _, words = line.partition(": ")
        first, *rest = words.split()
        kept = [word for word in rest if word == ">" or chance.random() < 0.5]
        half = vocabulary.topic_of(f"{sorts}: {first} {' '.join(kept)}".removesuffix(" >"))
        thinned.append(replace(half, terms=whole.terms))
    return thinned


def _examples(searched):
    for cell, search, candidates in searched:
        for each in candidates:
            # With no answer model, a whole sentence is the best that a cell can hold.
            is_quoted = not search.finds_spans and cell.answer and f" {cell.answer}" in each.text
            is_right = bool(is_quoted) or cell.is_right(each.text, cell.answer)
            yield search.case, (each.signals, is_right, cell.weight)


def _verified(searched, verifier, weights):
    """Of the generated cells only a third, since the verifier is slow and has few weights."""
    for cell, search, candidates in searched:
        is_sampled = cell.weight > 1 or crc32(cell.document.sample.encode()) % 3 == 0
        if is_sampled and not search.asks_yes_or_no:
            for each in in_doubt(weigh(candidates, weights[search.case]), search):
                signals = verifier_signals(each, search, verifier)
                is_right = cell.is_right(each.candidate.text, cell.answer)
                yield search.style, (signals, is_right, 1.0)


def _fit_each(examples):
    groups = defaultdict(list)
    for group, example in examples:
        groups[group].append(example)
    return {group: fit(groups[group]) for group in sorted(groups)}


def fit(examples, left_out=()):
    """A logistic regression, by Newton's method. A sign that comes out backwards is left out."""
    signals, labels, counts = zip(*examples, strict=True)
    names = sorted(
        {name for each in signals for name, value in each.items() if value} - {*left_out}
    )
    x, y = np.array([[each.get(n, 0) for n in names] for each in signals]), np.array(labels, float)
    weights, counted = np.zeros(len(names)), x.T * counts
    for _ in range(12):
        chance = 1 / (1 + np.exp(-x @ weights))
        curvature = (counted * (chance * (1 - chance))) @ x + _PENALTY * np.eye(len(names))
        weights -= np.linalg.solve(curvature, counted @ (chance - y) + _PENALTY * weights)
    fitted = dict(zip(names, weights.round(2).tolist(), strict=True))
    backwards = [n for n, w in fitted.items() if (n in _FOR and w < 0) or (n in _AGAINST and w > 0)]
    return fit(examples, [*left_out, *backwards]) if backwards else fitted


def _generated(client):
    for kind, count in KINDS.items():
        samples, chance = documents.generate(kind, count), random.Random(1)
        client.ingest_bytes({each.name: each.text.encode() for each in samples}, corpus=kind)
        for sample in samples:
            document = DocumentText.load(_view(client, kind), sample.name)
            for key, item in documents.load(kind)["items"].items():
                column = chance.choice(item["columns"])
                yield Cell(document, column, sample.answers[key], documents.is_right)


def _xquad(client, folder):
    """Each paragraph is asked its own question, and those of the next two."""
    articles = accuracy.articles(folder)[:ARTICLES]
    accuracy.ingest(client, articles)
    for article in articles:
        for place, (paragraph, _) in enumerate(article):
            document = DocumentText.load(_view(client, "xquad"), paragraph["id"])
            for step in range(3):
                asked = article[(place + step) % len(article)][1]
                answer = None if step else asked["answer"]
                yield Cell(document, f"q: {asked['question']}", answer, accuracy.holds, _PEOPLE)


def _view(client, corpus):
    snapshot = client._store.read(current_snapshot, corpus)
    return open_view(client._store, client.settings, snapshot.snapshot_id)
