"""A query, the excerpts that may answer it, and how well each matches it on its own."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from synthyard_corpus.analysis.words import split_words
from synthyard_corpus.index.arrays import (
    Flags,
    Floats,
    Ints,
    best_first,
    distinct,
    items_of,
    locate,
)
from synthyard_corpus.index.index import Index
from synthyard_corpus.search.dense import QueryVector
from synthyard_corpus.search.naming import Naming
from synthyard_corpus.search.phrases import Phrases
from synthyard_corpus.search.references import References

_MOST_TERMS = 256
_K1, _B = 1.2, 0.75
_MEANING_WEIGHT = 0.6
_NAMED_BONUS = 0.35
_LABEL_BONUS = 0.5
# What an excerpt keeps of its score in a question whose quoted phrase it lacks.
_WITHOUT_PHRASE = 0.6


class Signs(NamedTuple):
    """What is known of some excerpts, before it is weighed."""

    excerpts: Ints
    matches: Floats
    """For each excerpt and term, how strongly the one holds the other, from 0 to 1."""
    words: Floats
    """BM25."""
    vectors: Floats
    """Seen from the corpus's centre. Without embeddings they have no columns."""
    nearness: Floats
    """How far each vector goes in the query's direction."""
    is_reference: Flags


class Query:
    """`pool` has the best excerpts by words, by meaning and by being named, in order.

    `scores` joins those three signs for each of them, and its highest is 1.
    """

    def __init__(
        self, text: str, index: Index, meaning: QueryVector | None, phrases: Phrases, depth: int
    ) -> None:
        self.text, self.index, self.meaning, self.phrases = text, index, meaning, phrases
        words = [word for _, word in split_words(text)][:_MOST_TERMS]
        sequence = [term for word in words for term in word.terms][:_MOST_TERMS]
        self.terms = distinct(np.array(sequence, np.uint32))
        counts = np.array([index.frequency(term) for term in self.terms.tolist()])
        self.rarities: Floats = index.rarity(counts).astype(np.float32)
        rarities = dict(zip(self.terms.tolist(), self.rarities.tolist(), strict=True))
        self._naming = Naming(index, words, sequence, rarities)
        self.nodes, self.node_weights = self._naming.keys, self._naming.weights
        # How surely the query names a document's subject, from 0 to 1.
        self.naming = self._naming.strongest
        self.holders = phrases.holders(lambda some: self._word_signs(some)[1], depth)
        self.pool = pool = self._signs(self._candidates(rarities, depth))
        self._references = References(index, text, pool.excerpts, pool.words, pool.is_reference)
        weighted = pool.words * self.weights(pool.excerpts)
        self._best_words, self._best_nearness = _highest(weighted), _highest(pool.nearness)
        self.words = weighted / self._best_words
        scores = self._weighed(pool)
        self._best = _highest(scores)
        self.scores = scores / self._best

    def judge(self, excerpts: Ints) -> tuple[Floats, Floats]:
        """The matches and the scores of any excerpts, on the pool's scale."""
        each_once, rows = np.unique(excerpts, return_inverse=True)
        signs = self._signs(each_once)
        return signs.matches[rows], np.minimum(self._weighed(signs) / self._best, 1)[rows]

    def pooled_scores(self, excerpts: Ints) -> Floats:
        """Zero for those outside the pool."""
        places, is_pooled = locate(self.pool.excerpts, excerpts)
        return np.append(self.scores, 0)[np.where(is_pooled, places, -1)]

    def weights(self, excerpts: Ints) -> Floats:
        return self._references.weights(excerpts)

    def matches(self, excerpts: Ints) -> Floats:
        return self._word_signs(excerpts)[0]

    def held_by(self, spans: Ints) -> Floats:
        """For each span and term, 1 if the one holds the other."""
        items, rows = items_of(self.index.span_terms, spans)
        return np.sign(self._counts(self.index.terms[items], rows, len(spans)))

    def share(self, table: Floats) -> Floats:
        """The share of the query that each row holds, with rare terms counting for more."""
        return np.asarray(table @ self.rarities / max(float(self.rarities.sum()), 1e-9))

    def _candidates(self, rarities: dict[int, float], depth: int) -> Ints:
        if self.phrases.are_required:
            return self.holders
        found = [self.holders, self.index.best_by_words(rarities, depth)]
        # Reference lists may fill the pool, and will then be marked down.
        if np.count_nonzero(self.index.is_reference[found[-1]]) > depth / 4:
            found.append(self.index.best_by_words(rarities, depth, skip_references=True))
        if self.meaning:
            found.append(self.meaning.vectors.nearest(self.meaning.direction, depth))
        for excerpts, strengths in (self._naming.named, self._naming.labelled):
            found.append(excerpts[best_first(strengths, depth)])
        return distinct(np.concatenate(found))

    def _signs(self, excerpts: Ints) -> Signs:
        vectors: Floats = np.zeros((len(excerpts), 0))
        nearness: Floats = np.zeros(len(excerpts))
        if meaning := self.meaning:
            vectors = meaning.vectors.rows(excerpts) - meaning.vectors.centre
            has_vector = meaning.vectors.has_vector[excerpts]
            nearness = np.maximum(vectors @ meaning.direction, 0) * has_vector
        is_reference = self.index.is_reference[excerpts]
        return Signs(excerpts, *self._word_signs(excerpts), vectors, nearness, is_reference)

    def _word_signs(self, excerpts: Ints) -> tuple[Floats, Floats]:
        terms, rows = self.index.terms_in(excerpts)
        counts = self._counts(terms, rows, len(excerpts))
        usual_length = max(self.index.term_count / max(self.index.size, 1), 1)
        damping = _K1 * (1 - _B + _B * np.bincount(rows, minlength=len(excerpts)) / usual_length)
        matches = counts / (counts + damping[:, None])
        return matches, matches @ self.rarities

    def _counts(self, terms: Ints, rows: Ints, height: int) -> Floats:
        # A table of the last bits rules most terms out, and is quicker than a search.
        may_be = np.zeros(1 << 12, bool)
        may_be[self.terms & 0xFFF] = True
        likely = np.flatnonzero(may_be[terms & 0xFFF])
        columns, is_term = locate(self.terms, terms[likely])
        cells = rows[likely[is_term]] * len(self.terms) + columns[is_term]
        counts = np.bincount(cells, minlength=height * len(self.terms))
        return counts.reshape(height, len(self.terms)).astype(np.float32)

    def _weighed(self, signs: Signs) -> Floats:
        weights = self.weights(signs.excerpts)
        scores = words = signs.words * weights / self._best_words
        if meaning := self.meaning:
            # While few excerpts have vectors, the nearest may be far off, so they count less.
            share = meaning.vectors.share * meaning.vectors.has_vector[signs.excerpts]
            near = share * signs.nearness / self._best_nearness + (1 - share) * words
            scores = words + _MEANING_WEIGHT * meaning.trust * (near * weights - words)
        named, labelled = self._naming.strengths(signs.excerpts)
        scores = scores + np.maximum(_NAMED_BONUS * named, _LABEL_BONUS * labelled) * weights
        if len(self.holders):
            has_phrase = locate(self.holders, signs.excerpts)[1]
            scores = np.where(has_phrase, np.maximum(scores, 1e-3), scores * _WITHOUT_PHRASE)
        return np.asarray(scores)


def _highest(scores: Floats) -> float:
    return max(float(scores.max(initial=0)), 1e-9)
