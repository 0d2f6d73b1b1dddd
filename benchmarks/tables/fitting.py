"""Fitting the cell finder's weights, on wordings and articles that no figure is measured on."""

import json
import random
from collections import defaultdict
from unittest.mock import patch

import numpy as np

from benchmarks.tables import accuracy, documents
from synthyard_agents import AnswerModel, Column, RelevanceModel
from synthyard_agents.tables.candidates import Search
from synthyard_agents.tables.choosing import entailment_signals, weigh
from synthyard_agents.tables.document import DocumentText
from synthyard_agents.tables.vocabulary import topics
from synthyard_corpus.search.view import open_view
from synthyard_corpus.snapshots.catalog import current_snapshot
from synthyard_synthesis.documents.support.meaning import Meaning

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
# For a candidate that the entailment model has read. "earlier" is its logit by the weights above.
WITH_ENTAILMENT = {again}'''


def fit_all(client, folder):
    # People's questions must outweigh the generated ones, most of which have an answer.
    cells = [*_generated(client), *list(_xquad(client, folder)) * 8]
    relevance, answers = (each.open(client.settings) for each in (RelevanceModel, AnswerModel))
    return weights_module(cells, relevance, answers, Meaning.of(client.settings))


def weights_module(cells, relevance, answers, meaning):
    """The text of `synthyard_agents/tables/weights.py`."""
    cases = defaultdict(list)
    for models in ((relevance, answers), (relevance, None), (None, None)):
        for case, signals, is_right in examples(cells, *models):
            cases[case].append((signals, is_right))
    fitted = {case: fit(cases[case]) for case in sorted(cases)}
    rows = (
        f'    "{name}": {tuple(each.get(name, 0) for each in fitted.values())},\n'
        for name in sorted({name for each in fitted.values() for name in each})
    )
    again = json.dumps(fit(list(_read_again(cells, (relevance, answers), meaning, fitted))))
    listed = "".join(f'    "{case}",\n' for case in fitted)
    return _MODULE.format(cases=listed, rows="".join(rows), again=again)


def _read_again(cells, models, meaning, weights):
    for document, written, answer, is_right in cells:
        search = Search(document, column := Column.parse(written), *models)
        weighed = weigh(search.candidates(), weights[search.case])
        for place, signals in entailment_signals(weighed, column, meaning):
            yield signals, is_right(weighed[place].candidate.text, answer)


def examples(cells, relevance, answers):
    """Each cell comes again without the vocabulary, as a column on another subject would."""
    for known in (topics(), []):
        with patch("synthyard_agents.tables.matching.topics", return_value=known):
            for document, column, answer, is_right in cells:
                search = Search(document, Column.parse(column), relevance, answers)
                for each in search.candidates():
                    # With no answer model, a whole sentence is the best that a cell can hold.
                    is_quoted = not answers and answer and f" {answer}" in each.text
                    yield search.case, each.signals, bool(is_quoted) or is_right(each.text, answer)


def fit(examples, left_out=()):
    """A logistic regression, by Newton's method. A sign that comes out backwards is left out."""
    signals, labels = zip(*examples, strict=True)
    names = sorted(
        {name for each in signals for name, value in each.items() if value} - {*left_out}
    )
    x, y = np.array([[each.get(n, 0) for n in names] for each in signals]), np.array(labels, float)
    weights = np.zeros(len(names))
    for _ in range(12):
        chance = 1 / (1 + np.exp(-x @ weights))
        curvature = (x.T * (chance * (1 - chance))) @ x + _PENALTY * np.eye(len(names))
        weights -= np.linalg.solve(curvature, x.T @ (chance - y) + _PENALTY * weights)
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
                yield document, column, sample.answers[key], documents.is_right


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
                yield document, f"q: {asked['question']}", answer, accuracy.holds


def _view(client, corpus):
    snapshot = client._store.read(current_snapshot, corpus)
    return open_view(client._store, client.settings, snapshot.snapshot_id)
