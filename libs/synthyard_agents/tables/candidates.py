"""What a document offers as the answer to a column, and the signs that each offer is right."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

from synthyard_agents.answer_spans import AnswerModel
from synthyard_agents.relevance import RelevanceModel
from synthyard_agents.tables import spans
from synthyard_agents.tables.document import DocumentText
from synthyard_agents.tables.matching import Wording
from synthyard_agents.tables.spans import Span
from synthyard_agents.tables.statements import Statement
from synthyard_synthesis.tables.columns import Column
from synthyard_synthesis.tables.questions import as_question

# How many statements are searched for figures, ranked by the relevance model and read by the
# answer model. With these limits, a long document costs little more than a short one.
_SEARCHED, _RANKED, _READ = 300, 16, 3
# A statement this far behind the best, in the relevance model's logits, is not worth reading.
_FAR_BEHIND = 6.0
# What the words of a column are worth beside those logits, when all of them are there.
_WORDS_WORTH = 6.0
_LONGEST_READ = 900
_BESIDE = 25
_WITHIN = ("within ", "the last ", "the first ", "more than ", "longer than ")


@dataclass(frozen=True)
class Candidate:
    """A possible value."""

    statement: Statement
    # Words of the statement.
    text: str
    # By name, the signs that `weights.py` weighs.
    signals: dict[str, float]


class Search:
    """The search of one document for one column. Either model may be absent."""

    def __init__(
        self,
        document: DocumentText,
        column: Column,
        relevance: RelevanceModel | None,
        answers: AnswerModel | None,
    ) -> None:
        self._document, self._relevance, self._answers = document, relevance, answers
        self.question = as_question(column)
        self._wording = Wording(column, document.title_terms)
        self._expected = self._wording.expected
        self._is_sentence = self._expected in ("yes_no", "clause")
        self._is_particular = self._wording.style == "particular"
        self.asks_yes_or_no = self._expected == "yes_no"
        self.finds_spans = answers is not None
        means = "answers" if answers else "relevance" if relevance else "words"
        # The keys of the weights that suit it, before the verifier and with it.
        self.case = f"{means}, {self._wording.style}"
        self.style = self._wording.style

    def ranked(self, *, on_topic: bool = False) -> list[tuple[Statement, float]]:
        """The likeliest statements, best first, each with its relevance (0 with no model)."""
        fits = dict(self._document.by_words(self._wording)[:_SEARCHED])
        chosen = [each for each in fits if not (on_topic and self._wording.is_off_topic(each))]
        if self._expected in spans.SORTS:
            chosen = list(dict.fromkeys([*chosen[:2], *filter(self._values_in, chosen)]))
        chosen = chosen[:_RANKED]
        if not self._relevance:
            return [(each, 0.0) for each in chosen]
        scores = self._relevance.score(self.question, [_as_read(each) for each in chosen])
        scored = zip(chosen, scores, strict=True)
        return sorted(scored, key=lambda pair: -pair[1] - _WORDS_WORTH * fits[pair[0]])

    def candidates(self) -> list[Candidate]:
        # The relevance model can know a statement that has none of the subject's usual words.
        ranked = self.ranked(on_topic=not self._relevance)
        if self._expected in spans.SORTS:
            fitting = [pair for pair in ranked if self._values_in(pair[0])]
            ranked = list(dict.fromkeys([*fitting[: 2 * _READ], *ranked[:1]]))
        else:
            ranked = ranked[:_READ]
        best = max((score for _, score in ranked), default=0.0)
        return [
            candidate
            for place, (statement, score) in enumerate(ranked)
            for candidate in self._offers(
                statement, score, best, not place or (place < _READ and score > best - _FAR_BEHIND)
            )
        ]

    def _offers(
        self, statement: Statement, relevance: float, best: float, is_worth_reading: bool
    ) -> Iterator[Candidate]:
        """One for each figure or name of the right sort, or else for the answer model's span."""
        values = self._values_in(statement)
        needs_span = is_worth_reading and not statement.is_entry
        span, margin = self._span(statement) if needs_span else (None, 0.0)
        span = None if self._is_sentence else span
        shared = self._signals(statement, relevance, best)
        surroundings = {value: self._surroundings(statement, value) for value in values}
        with_role = [value for value, signs in surroundings.items() if signs.get("role_beside")]
        for value in values if self._is_particular else with_role or values:
            is_pointed = bool(span and spans.overlap(span, value))
            own = surroundings[value]
            # The answer model confuses a contract's parties, whose roles are written beside them.
            if self._is_particular or not own.get("role_beside"):
                own |= self._margins(margin if is_pointed or not span else min(margin, -margin))
                own["passed_over"] = float(len(values) > 1 and bool(span) and not is_pointed)
            words = spans.widened(
                statement.text, value, span if is_pointed else None, self._expected
            )
            is_whole = statement.is_entry and len(values) == 1
            yield Candidate(statement, statement.text if is_whole else words, shared | own)
        if not values:
            words = spans.cut(statement.text, span)
            is_echo = bool(span) and self._wording.is_echo(words)
            own = self._margins(min(margin, -5.0) if is_echo else margin)
            own["lacks_value"] = float(self._expected in spans.SORTS and not statement.is_entry)
            own["digits"] = float(any(map(str.isdigit, words)))
            own["sentence"] = float(self._is_sentence)
            yield Candidate(
                statement, spans.cut(statement.text, None) if is_echo else words, shared | own
            )

    def _signals(self, statement: Statement, relevance: float, best: float) -> dict[str, float]:
        wording, text, terms = self._wording, statement.in_full, statement.terms
        asked, label = wording.share(wording.asked, text, terms), wording.explains(statement.label)
        named, topics = wording.share(wording.named, text, terms), wording.topics_in(statement)
        return {
            "bias": 1.0,
            "relevance": relevance / 10,
            "behind": (best - relevance) / 10,
            # A column may be named anything, such as "q1".
            "words": max(named, asked),
            "lacks_topic": float(not all(topics)),
            "label": label,
            "entry": statement.is_entry * (label - 0.5),
        }

    def _margins(self, margin: float) -> dict[str, float]:
        """The answer model often doubts a reworded answer, and is seldom sure of a wrong one."""
        return {"sure": max(margin, 0) / 10, "doubtful": max(-margin, 0) / 10}

    def _surroundings(self, statement: Statement, value: Span) -> dict[str, float]:
        before = len(statement.in_full) - len(statement.text)
        place, *places = ((a + before, b + before) for a, b in (value, *self._values_in(statement)))
        around = self._wording.surroundings(statement.in_full, place, places)
        if self._expected == "name":
            # Parties are named together, each with its role beside it.
            return {
                "name": 1.0,
                "near": math.exp(-around.own / 40),
                "role_beside": float(around.own < min(around.other, _BESIDE)),
                "other_role_beside": float(around.other < min(around.own, _BESIDE)),
            }
        lead_in = statement.text[: value[0]].lower()
        return {
            "figure": 1.0,
            "recurring": float(lead_in.endswith(("every ", "each "))),
            "deadline": float(lead_in.endswith(_WITHIN)),
            "near": math.exp(-around.own / 40),
            "other_topic": float(around.has_other_topic),
            "outdone": float(around.is_outdone),
        }

    def _values_in(self, statement: Statement) -> list[Span]:
        return spans.values_of(statement.text, self._expected)

    def _span(self, statement: Statement) -> tuple[Span | None, float]:
        """Where in the statement's text the answer model points, and how surely."""
        if not self._answers:
            return None, 0.0
        (found,) = self._answers.find(self.question, [_as_read(statement)], least=-math.inf)
        before = len(statement.in_full) - len(statement.text)
        if not found or found.end <= before:
            return None, min(found.score if found else 0.0, -5.0)
        return (max(found.start - before, 0), found.end - before), found.score


def _as_read(statement: Statement) -> str:
    return statement.in_full[:_LONGEST_READ]
