"""A query, and how well each excerpt and fact matches it on its own."""

from __future__ import annotations

import numpy as np

from synthyard.corpus.arrays import Floats, Ints, distinct, items_of, locate
from synthyard.corpus.dense import DenseIndex
from synthyard.corpus.graph import Graph
from synthyard.corpus.mentions import LONGEST_TITLE
from synthyard.corpus.words import phrase_key, split_words

MOST_TERMS = 256
DENSE = 0.5
NAMED = 0.3
FEEDBACK = 0.0


class Query:
    def __init__(self, text: str, graph: Graph, dense: DenseIndex, vector: Floats | None) -> None:
        self.graph = graph
        self.index = index = graph.index
        words = [word for _, word in split_words(text)]
        sequence = [term for word in words for term in word.terms][:MOST_TERMS]
        self.terms = distinct(np.array(sequence, np.uint32))
        self._postings = [index.postings(term) for term in self.terms.tolist()]
        self.rarities: Floats = index.rarity(np.array([len(each) for each, _ in self._postings]))
        self.nodes, self.node_weights = self._named_nodes(sequence)
        self.similarities: Floats | None = None
        self.words = self._word_scores()
        self.meaning = self.words
        if vector is not None and dense.matrix is not None:
            self.similarities = dense.matrix @ vector
            self.meaning = self._meaning_scores(dense, self.similarities)
        self.scores = (1 - DENSE) * self.words + DENSE * self.meaning
        self._favour_named()

    def matches(self, excerpts: Ints) -> Floats:
        """For each excerpt and term, how strongly the one holds the other, from 0 to 1."""
        table = np.zeros((len(excerpts), len(self.terms)), np.float32)
        excerpts = excerpts.astype(np.int32)
        for column, (holders, saturations) in enumerate(self._postings):
            places, holds = locate(holders, excerpts)
            table[holds, column] = saturations[places[holds]]
        return table

    def held_by(self, spans: Ints) -> Floats:
        """For each span and term, 1 if the one holds the other."""
        items, rows = items_of(self.index.span_terms, spans)
        columns, is_term = locate(self.terms, self.index.terms[items])
        table = np.zeros((len(spans), len(self.terms)), np.float32)
        table[rows[is_term], columns[is_term]] = 1
        return table

    def share(self, table: Floats) -> Floats:
        """The share of the query that each row holds, with rare terms counting for more."""
        return np.asarray(table @ self.rarities / max(float(self.rarities.sum()), 1e-9))

    def _word_scores(self) -> Floats:
        scores = np.zeros(self.index.size, np.float32)
        for (holders, saturations), rarity in zip(self._postings, self.rarities, strict=True):
            scores[holders] += saturations * np.float32(rarity)
        return scores / max(float(scores.max(initial=0)), 1e-9)

    def _meaning_scores(self, dense: DenseIndex, similarities: Floats) -> Floats:
        known = similarities if dense.has_vector.all() else similarities[dense.has_vector]
        floor = float(known.mean()) if len(known) > 20 else 0.0
        scores = np.maximum(similarities - floor, 0) / max(float(known.max()) - floor, 1e-9)
        return np.where(dense.has_vector, scores, self.words)

    def _named_nodes(self, sequence: list[int]) -> tuple[Ints, Floats]:
        """The nodes whose names stand in the query, and how much of the query each name is."""
        places = [
            (start, end)
            for start in range(len(sequence))
            for end in range(start + 1, min(start + LONGEST_TITLE, len(sequence)) + 1)
        ]
        keys = np.array([phrase_key(sequence[start:end]) for start, end in places], np.uint64)
        nodes = self.graph.find(keys)
        rarities = self.rarities[locate(self.terms, np.array(sequence, np.uint32))[0]]
        found = [(*places[at], int(nodes[at])) for at in np.flatnonzero(nodes >= 0)]
        titles = [(s, e) for s, e, node in found if self.graph.subject_counts[node]]
        weights = [
            0.0
            if any(s <= start and end <= e and e - s > end - start for s, e in titles)
            else float(rarities[start:end].sum())
            for start, end, _ in found
        ]
        return np.array([node for *_, node in found], np.int64), np.array(weights)

    def _favour_named(self) -> None:
        graph = self.graph
        links, places = graph.subject_links(self.nodes)
        unique = float(self.index.rarity(1))
        weights = np.minimum(self.node_weights / unique, 1) ** 2 / np.sqrt(
            np.maximum(graph.subject_counts[self.nodes], 1)
        )
        self.named = np.zeros(self.index.size, np.float32)
        np.maximum.at(
            self.named, graph.link_excerpt[links], weights[places] * graph.certainty[links]
        )
        self.scores += NAMED * self.named
