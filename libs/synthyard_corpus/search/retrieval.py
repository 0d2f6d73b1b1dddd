"""The searches of a snapshot, for facts, documents and excerpts."""

from __future__ import annotations

import numpy as np

from synthyard_corpus.index.arrays import Floats, Ints, firsts_of, items_of, run_starts
from synthyard_corpus.results import Excerpt, Hit
from synthyard_corpus.search.query import Query
from synthyard_corpus.search.ranking import rank_excerpts
from synthyard_corpus.search.references import is_boilerplate
from synthyard_corpus.search.stored_passages import Passages

# What a fact keeps of its excerpt's score when it holds nothing of the query.
_UNMATCHED_FACT = 0.6
# Each further fact of one excerpt counts for less, so that a page shows several excerpts.
_NEXT_FACT = 0.8
_OPENING_BONUS = 0.02
_LEAD_BONUS = 0.15
# More than all else together.
_PHRASE_BONUS = 2.0


class Search:
    """One query's ranking."""

    def __init__(self, query: Query, passages: Passages) -> None:
        self.query = query
        self._index = query.index
        self._passages = passages
        self._ranking = rank_excerpts(query)

    def top_excerpts(self, count: int) -> tuple[Ints, Floats]:
        return self._ranking.excerpts[:count], self._ranking.scores[:count]

    def top_facts(self, excerpt_count: int) -> tuple[Ints, Floats]:
        """The facts of the best excerpts, best first, and their scores."""
        excerpts, scores = self.top_excerpts(excerpt_count)
        facts, places, matches = self._facts(excerpts)
        firsts = np.searchsorted(places, places)
        relative = matches / np.maximum(matches[firsts], 1e-9)
        weights = (_UNMATCHED_FACT + (1 - _UNMATCHED_FACT) * relative) * _NEXT_FACT ** (
            np.arange(len(facts)) - firsts
        )
        order = np.argsort(-scores[places] * weights, kind="stable")
        if self.query.phrases.are_required:
            # A phrase may also stand in a heading, or reach across two facts.
            order = order[((matches >= _PHRASE_BONUS) | (matches[firsts] < _PHRASE_BONUS))[order]]
        return facts[order], (scores[places] * weights)[order]

    def lacks_documents(self, count: int, depth: int) -> bool:
        """Whether a few documents fill this depth of the ranking, so that more may lie beyond."""
        excerpts = self._ranking.excerpts
        documents = firsts_of(self._index.excerpt_document[excerpts[:depth]])
        return len(excerpts) >= depth and len(documents) < min(count, self._index.document_count)

    def documents(self, count: int) -> list[Hit]:
        excerpts, scores = self._ranking.excerpts, self._ranking.scores
        best = firsts_of(self._index.excerpt_document[excerpts])[:count]
        facts, places, _ = self._facts(excerpts[best])
        passages = self._passages.of(facts[run_starts(places)].tolist())
        return [Hit(*pair) for pair in zip(passages, scores[best].tolist(), strict=True)]

    def excerpts(self, count: int) -> list[Excerpt]:
        query = self.query
        excerpts, scores = self.top_excerpts(count)
        spans, places = items_of(self._index.excerpt_spans, excerpts)
        facts, places = spans[self._index.is_fact(spans)], places[self._index.is_fact(spans)]
        passages, shares = self._passages.of(facts.tolist()), query.share(query.held_by(facts))
        coverages = query.share(np.sign(query.matches(excerpts)))
        bounds = np.searchsorted(places, np.arange(len(excerpts) + 1))
        return [
            Excerpt(
                facts=passages[bounds[at] : bounds[at + 1]],
                fact_scores=shares[bounds[at] : bounds[at + 1]].tolist(),
                score=float(scores[at]),
                similarity=query.meaning.similarity(excerpt) if query.meaning else None,
                coverage=float(coverages[at]),
                via=self._passages.of([lead])[0] if (lead := self._lead(excerpt)) else None,
                is_reference=bool(self._index.is_reference[excerpt]),
                is_boilerplate=any(
                    is_boilerplate(each.heading, query.text)
                    for each in passages[bounds[at] : bounds[at + 1]][:1]
                ),
            )
            for at, excerpt in enumerate(excerpts.tolist())
        ]

    def _lead(self, excerpt: int) -> int | None:
        """The fact that a hop to this excerpt left from. A title stands for its first fact."""
        span = self._ranking.via.get(excerpt)
        return None if span is None else span + (not self._index.is_fact(span))

    def _facts(self, excerpts: Ints) -> tuple[Ints, Ints, Floats]:
        """The facts of each excerpt, its best first, with the excerpt's place and their match."""
        query, index = self.query, self._index
        spans, places = items_of(index.excerpt_spans, excerpts)
        held = query.held_by(spans)
        is_fact = index.is_fact(spans)
        # What the title says is true of every fact, so it hardly tells them apart.
        matches = query.share(held * (1 - 0.7 * held[~is_fact][places]))
        matches += _OPENING_BONUS * (spans == index.excerpt_spans[excerpts][places] + 1)
        leads = [self._lead(excerpt) or -1 for excerpt in excerpts[:10].tolist()]
        matches += _LEAD_BONUS * np.isin(spans, leads)
        if len(query.holders):
            matches += _PHRASE_BONUS * query.phrases.are_in(spans)
        order = np.lexsort((-matches, places))
        order = order[is_fact[order]]
        return spans[order], places[order], matches[order]
