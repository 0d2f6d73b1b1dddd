"""Finding a document's answer to a column with no language model."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from synthyard_agents.answer_spans import AnswerModel
from synthyard_agents.language import is_english
from synthyard_agents.relevance import RelevanceModel
from synthyard_agents.tables import spans
from synthyard_agents.tables.answers import Found
from synthyard_agents.tables.candidates import Candidate, Search
from synthyard_agents.tables.choosing import (
    LIKELY,
    SURELY,
    Weighed,
    allowing_for_length,
    choose,
    in_doubt,
    reweigh,
    weigh,
)
from synthyard_agents.tables.document import DocumentText
from synthyard_agents.tables.fields import field_answer, lacks_field, without_addresses
from synthyard_agents.tables.matching import terms_of
from synthyard_agents.tables.statements import Statement
from synthyard_agents.tables.verifier import Verifier
from synthyard_agents.tables.weights import WEIGHTS
from synthyard_base.errors import UnavailableError
from synthyard_base.settings import Settings
from synthyard_corpus.passage import Passage
from synthyard_corpus.search.view import CorpusView
from synthyard_synthesis.documents.support.meaning import Meaning
from synthyard_synthesis.tables.columns import Column, ValueType
from synthyard_synthesis.tables.questions import as_question, as_statement, expected_by

T = TypeVar("T")

_BY_WORDS = "Some cells were found by their words alone, which misses rewordings: "
# A document says what it is about within its first few sentences.
_OPENING_SENTENCES, _LEAST_WORDS = 12, 7
# The verifier's logits. It gives the first to one in ten look-alikes.
_CONFIRMED, _CONFIRMED_BY_BOTH = 4.0, 3.0
_MOST_WORDS, _SENTENCES = 15, ("clause", "gist")
_OF_ITSELF = re.compile(
    r"(?:In this|This) (?:is a )?(?:[A-Z]{2,}|document|proposal|paper|report|study)\b|We "
)


class CellFinder:
    """Each value is a field of the document, or its own words. The methods block."""

    def __init__(self, settings: Settings) -> None:
        # Why the small models were not used for some cell, if they were not.
        self.notice: str | None = None
        self._settings = settings

    def find(
        self, corpus: CorpusView, document_id: str, columns: Sequence[Column]
    ) -> dict[str, Found | None]:
        """By column name. None where the document has no answer."""
        return self.find_all(DocumentText.load(corpus, document_id), columns)

    def find_in(self, passages: Sequence[Passage], column: Column) -> Found | None:
        """The best answer in these passages, which may be of several documents."""
        return self.find_all(DocumentText(passages), [column])[column.name]

    def find_all(
        self, document: DocumentText, columns: Sequence[Column]
    ) -> dict[str, Found | None]:
        found = {column.name: from_fields(document, column, column.type) for column in columns}
        rest = {column.name: column for column in columns if not found[column.name]}
        offers = {}
        for name, column in rest.items():
            if expected_by(column) == "gist":
                found[name] = _gist(document, column)
            else:
                offers[name] = self._offers(document, column)
        chosen = choose(offers).items()
        return found | {name: self._typed(rest[name], best) for name, best in chosen}

    def vetted(self, said: Found | None, document: DocumentText, column: Column) -> Found | None:
        """A small model's answer if the verifier confirms it, and otherwise what is found here.

        Such a model seldom admits that a text is silent. With no verifier, its answer stands.
        """
        can_tell = is_english(as_question(column), document.sample) and self._relevance
        if not (can_tell and self._answers and self._verifier):
            return said
        own = self.find_all(document, [column])[column.name]
        # The verifier would confirm any true sentence, and a quoted one is safer.
        if said is None or max(len(each.split()) for each in said.text.split(";")) > _MOST_WORDS:
            return own
        if own and (expected_by(column) in _SENTENCES or _outranks(own, said)):
            return own
        lines = (each.in_full for each in document.statements if each.passage in said.passages)
        text, question = " ".join(lines), as_question(column)
        least = _CONFIRMED_BY_BOTH if own and own.passages == said.passages else _CONFIRMED
        if not text or self._verifier.score(text, question, said.text) < least:
            return own
        return said

    def likeliest(
        self, document: DocumentText, column: Column, *, on_topic: bool
    ) -> list[Statement]:
        """The statements that a model should be shown, best first."""
        if expected_by(column) == "gist":
            return _opening(document, column)
        knows_it = is_english(as_question(column), document.sample)
        search = Search(document, column, self._relevance if knows_it else None, None)
        return [statement for statement, _ in search.ranked(on_topic=on_topic)]

    def _offers(self, document: DocumentText, column: Column) -> list[Weighed]:
        search = self._search(document, column)
        own = search.candidates()
        if expected_by(column) == "anything" and lacks_field(document, column):
            # A long text has the field's words somewhere, but seldom means the field.
            own = [each for each in own if each.signals["entry"] > 0]
        weighed = weigh(own, WEIGHTS[search.case])
        # A table whose cells are all plain never loads the verifier.
        if (doubtful := in_doubt(weighed, search)) and self._verifier:
            weighed = reweigh(doubtful, search, self._verifier)
            return allowing_for_length(weighed, len(document.statements))
        return weighed

    def _search(self, document: DocumentText, column: Column) -> Search:
        """With those of the models that are on, and know the language."""
        if not is_english(as_question(column), document.sample):
            self.notice = f"{_BY_WORDS}the small models know only English."
        elif self._relevance:
            return Search(document, column, self._relevance, self._answers)
        self.notice = self.notice or f'{_BY_WORDS}relevance_model is "none".'
        return Search(document, column, None, None)

    def _typed(self, column: Column, weighed: Weighed) -> Found:
        best = weighed.candidate
        found = Found.of(best.text, column.type, [best.statement.passage], weighed.chance)
        if column.type != ValueType("boolean") or isinstance(found.value, bool):
            return found
        said = self._yes_or_no(best, column)
        return found if said is None else replace(found, value=said)

    def _yes_or_no(self, candidate: Candidate, column: Column) -> bool | None:
        """None unless the entailment model is sure. The cell then quotes the sentence."""
        meaning, claim = Meaning.of(self._settings), as_statement(column.question)
        if meaning.obstacle(claim, premise := candidate.statement.as_premise):
            return None
        yes, no = meaning.judge(premise, claim)
        return yes > no if max(yes, no) >= SURELY else None

    @cached_property
    def _relevance(self) -> RelevanceModel | None:
        return self._open(RelevanceModel.open)

    @cached_property
    def _answers(self) -> AnswerModel | None:
        return self._open(AnswerModel.open)

    @cached_property
    def _verifier(self) -> Verifier | None:
        return self._open(Verifier.open)

    def _open(self, opener: Callable[[Settings], T | None]) -> T | None:
        try:
            return opener(self._settings)
        except UnavailableError as error:
            self.notice = f"Some cells were found without one of the small models. {error.cause}"
            return None


def from_fields(
    document: DocumentText, column: Column, value_type: ValueType | None
) -> Found | None:
    if (answer := field_answer(document, column)) is None:
        return None
    text, passage = answer
    if expected_by(column) == "name":
        text = without_addresses(text)
    return Found.of(text, value_type, [passage])


def _outranks(own: Found, said: Found) -> bool:
    """Where both point at the same words, a small model cuts a date short or rambles on."""
    if own.passages != said.passages:
        return own.score >= SURELY
    is_same = own.text in said.text or said.text in own.text
    return is_same and type(own.value) is type(said.value)


def _opening(document: DocumentText, column: Column) -> list[Statement]:
    """Its first sentences, led by those that speak of it or use the question's verb."""
    sentences = (s for s in document.statements if len(s.text.split()) >= _LEAST_WORDS)
    prose = [each for each in sentences if not each.is_entry and each.text[-1] in ".!?:"]
    summary = [each for each in prose if each.label.casefold() in ("abstract", "summary")]
    asked = set(terms_of(column.question)) - document.title_terms
    return sorted(
        (summary or prose)[:_OPENING_SENTENCES],
        key=lambda each: (not _OF_ITSELF.match(each.text), not asked & each.terms),
    )


def _gist(document: DocumentText, column: Column) -> Found | None:
    best = next(iter(_opening(document, column)), None)
    return Found.of(spans.cut(best.text, None), None, [best.passage], LIKELY) if best else None
