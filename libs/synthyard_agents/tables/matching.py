"""How well a statement's words fit a column's."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from synthyard_agents.tables.spans import Span, overlap
from synthyard_agents.tables.statements import Statement
from synthyard_agents.tables.vocabulary import BACKGROUND_TERMS, GENERAL_TERMS, Topic, topics
from synthyard_base.text.tokens import search_terms
from synthyard_synthesis.tables.columns import Column
from synthyard_synthesis.tables.questions import expected_by

# Words with which people ask, and which say nothing of what they ask for.
_ASKING = frozenset(search_terms("much many long whether name document text say mention stated"))
_OF_LASTING = GENERAL_TERMS.union(search_terms("last lasts run runs fixed initial month year"))
_FIGURES = ("money", "share")
_GENERAL_WEIGHT, _HINT = 0.2, 0.6
_MOST_WORDS_OF_A_SUBJECT = 2
_WORD = re.compile(r"\w+")
_BREAK = re.compile(r"\b(?:and|but|or|plus|while)\b|[.;] |, (?!as |here|the |called )[a-z]")
_ASIDE = re.compile(r"[,;] |\b(?:in|ex)clu|\b(?:cover|against|plus|except|less|which|or)\b")
# Distances are in characters. A conjunction or a full stop adds to them, and so does a mere hint.
_BREAK_LENGTH, _HINT_LENGTH, _FAR = 25, 10, 200


def terms_of(text: str) -> list[str]:
    terms = search_terms(text.replace("_", " "))
    return [term for term in terms if term not in _ASKING] or terms


class Surroundings(NamedTuple):
    """What stands around a value in its statement."""

    # The distances to the nearest of the column's key words, and to those of another topic.
    own: int
    other: int
    # Whether it goes with a topic that the column is not about.
    has_other_topic: bool
    # Whether another value stands nearer to the key words.
    is_outdone: bool


class Wording:
    """A column's words, with their synonyms, and the topics that it is not about."""

    def __init__(self, column: Column, title_terms: frozenset[str] = frozenset()) -> None:
        self.expected = expected_by(column)
        self._written = f"{column.name.replace('_', ' ')} {column.question}"
        asked, named = terms_of(column.question), terms_of(column.name)
        self._sorts = {self.expected, *(_FIGURES if self.expected == "figure" else ())}
        if self.expected == "duration" and _OF_LASTING.union(title_terms).issuperset(asked):
            # "How long is the lease?"
            asked = [*GENERAL_TERMS.intersection(asked), "term"]
        self._topics = {term: self._topics_of(term) for term in (*asked, *named)}
        self._minor = GENERAL_TERMS | title_terms | self._mere_hints()
        self.asked, self.named = self._weights(asked), self._weights(named)

    @cached_property
    def key_terms(self) -> set[str]:
        """Those that say most of what is wanted."""
        asked = {term for term in self.asked if term not in self._minor} or set(self.asked)
        named = {term for term in self.named if term not in self._minor}
        # In "deposit: the sum that is held against damage", the name says it best.
        is_named = any(self._sorts & each.sorts for term in named for each in self._topics[term])
        is_better = is_named and self._are_known(named) and not self._are_known(asked)
        return named if is_better else asked

    @cached_property
    def style(self) -> str:
        """Whether the vocabulary knows its subject, and if not, how particular the question is.

        The answer model does well on a particular question, and badly on a bare subject.
        """
        if self._are_known(self.key_terms):
            return "known"
        return "particular" if len(self.key_terms) > _MOST_WORDS_OF_A_SUBJECT else "subject"

    def share(self, weights: dict[str, float], text: str, terms: frozenset[str]) -> float:
        """How much of `asked` or `named` a text has, from 0 to 1. `terms` are the text's."""
        found = sum(weight * self._found(term, text, terms) for term, weight in weights.items())
        return found / sum(weights.values()) if weights else 0.0

    def fit(self, statement: Statement) -> float:
        text, terms = statement.in_full, statement.terms
        return self.share(self.asked, text, terms) + self.share(self.named, text, terms) / 2

    def topics_in(self, statement: Statement) -> list[bool]:
        """For each topic that the question names, whether the statement has a sign of it."""
        wanted = (t for t in self.key_terms if any(each.sorts - {"-"} for each in self._topics[t]))
        return [bool(self._found(t, statement.in_full, statement.terms)) for t in wanted]

    def is_off_topic(self, statement: Statement) -> bool:
        """Whether it has neither the column's name nor any sign of a subject that is known."""
        signs = self.topics_in(statement) if self.style == "known" else []
        is_absent = bool(signs) and not any(signs)
        return is_absent and self.share(self.named, statement.in_full, statement.terms) < 1

    def explains(self, label: str) -> float:
        """How much of a label is no more than the column's own words."""
        words = self._weights(search_terms(label))
        share = sum(words[t] for t in words if t in self._known) / (sum(words.values()) or 1)
        hints = (each.hints for own in self._topics.values() for each in own if each.hints)
        return max(share, _HINT * any(each.fullmatch(label) for each in hints))

    def is_echo(self, value: str) -> bool:
        """Whether it only repeats the question, as "the tenant" does for "Who is the tenant?"."""
        return self._known.union(GENERAL_TERMS).issuperset(search_terms(value))

    def surroundings(self, text: str, value: Span, values: Sequence[Span]) -> Surroundings:
        """`values` are all of its sort in the text. A topic's word goes with the nearest one."""
        own, hinted = self._own_words(text)
        others = self._other_words(text, own, hinted)
        foreign = [span for span, is_background in others.items() if not is_background]
        # A "pet deposit" is not the deposit.
        own = [each for each in own if not any(0 <= each[0] - end <= 1 for _, end in foreign)]

        def is_its(word: Span) -> bool:
            # Between two values, as "until" is, it goes with the second.
            return min(values[::-1], key=lambda each: _distance(text, each, [word])) == value

        if any(_in_one_clause(text, value, each) for each in own or hinted):
            foreign = [each for each in foreign if _in_one_clause(text, value, each)]
        near = min(_distance(text, value, own), _distance(text, value, hinted) + _HINT_LENGTH)
        return Surroundings(
            own=near,
            other=_distance(text, value, others),
            has_other_topic=any(map(is_its, foreign)),
            is_outdone=len(values) > 1 and not any(map(is_its, own or hinted)),
        )

    def _are_known(self, terms: set[str]) -> bool:
        return 2 * sum(bool(self._topics[term]) for term in terms) >= len(terms) > 0

    def _own_words(self, text: str) -> tuple[list[Span], list[Span]]:
        """Where the text has the column's key words or their synonyms, and where only hints."""
        keys = self.key_terms | {term for term in self.named if term not in self._minor}
        mine = {topic for term in keys for topic in self._topics[term]}
        own = [w.span() for w in _WORD.finditer(text) if keys.intersection(search_terms(w[0]))]
        own += [found.span() for each in mine for found in each.synonyms.finditer(text)]
        hinted = [f.span() for each in mine if each.hints for f in each.hints.finditer(text)]
        return own, hinted

    def _other_words(self, text: str, own: list[Span], hinted: list[Span]) -> dict[Span, bool]:
        """Where it names other topics, and whether each is one that many clauses name."""
        return {
            found.span(): bool(topic.terms & BACKGROUND_TERMS)
            for topic in self._rivals
            for found in topic.synonyms.finditer(text)
            if not any(overlap(found.span(), each) for each in own + hinted)
            # "Overdue rent" is about being overdue.
            and not any(0 <= found.start() - end <= 1 for _, end in own)
        }

    def _mere_hints(self) -> set[str]:
        """The "security" of "security deposit" adds nothing to "deposit"."""
        hints = [each.hints for own in self._topics.values() for each in own if each.hints]
        words = _WORD.findall(self._written)
        return {
            t for w in words if any(each.fullmatch(w) for each in hints) for t in search_terms(w)
        }

    @cached_property
    def _known(self) -> set[str]:
        synonyms = (term for own in self._topics.values() for each in own for term in each.terms)
        return {*self._topics, *synonyms}

    @cached_property
    def _rivals(self) -> list[Topic]:
        own = {topic for each in self._topics.values() for topic in each}
        same_sort = (each for each in topics() if self._sorts & each.sorts)
        return [
            each
            for each in same_sort
            if each not in own and not each.synonyms.search(self._written)
        ]

    def _topics_of(self, term: str) -> list[Topic]:
        """The "end" of a date and of a duration are two topics, so the sort chooses."""
        found = [topic for topic in topics() if term in topic.terms]
        return [topic for topic in found if self._sorts & topic.sorts] or found

    def _found(self, term: str, text: str, terms: frozenset[str]) -> float:
        if term in terms or any(each.synonyms.search(text) for each in self._topics[term]):
            return 1.0
        return _HINT * any(each.hints and each.hints.search(text) for each in self._topics[term])

    def _weights(self, terms: Iterable[str]) -> dict[str, float]:
        return {term: _GENERAL_WEIGHT if term in self._minor else 1.0 for term in terms}


def _in_one_clause(text: str, first: Span, second: Span) -> bool:
    return not _ASIDE.search(text[min(first[1], second[1]) : max(first[0], second[0])])


def _distance(text: str, value: Span, words: Iterable[Span]) -> int:
    gaps = (text[min(value[1], end) : max(value[0], start)] for start, end in words)
    return min((len(gap) + _BREAK_LENGTH * len(_BREAK.findall(gap)) for gap in gaps), default=_FAR)
