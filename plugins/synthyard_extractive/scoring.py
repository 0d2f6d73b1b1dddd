"""Scoring finds and sentences as answers, with the two small models."""

from __future__ import annotations

import math
import re
from bisect import bisect
from collections.abc import Mapping, Sequence
from itertools import accumulate

from synthyard_agents import Passage, leaning, terms_in
from synthyard_extractive.explorer import Explorer
from synthyard_extractive.finds import Find, coverage, file_label, section_of, terms_of
from synthyard_extractive.forms import (
    asks_for_fact,
    asks_for_figure,
    asks_for_words,
    asks_why,
    gives_figure,
)
from synthyard_extractive.models import Models
from synthyard_extractive.prose import count_words, first_words, readability
from synthyard_extractive.question import Question
from synthyard_extractive.standing import is_set_aside

# The model's time grows with the text, so it reads only the sentences that match best.
_ENOUGH_WORDS, _MOST_WORDS, _LABEL_WORDS = 65, 160, 20
_SENTENCES_SCORED, _LINKS_READ = 5, 2
_TITLE_WORD_FACTOR = 0.3
# In logits. The model is content with the right subject, so a missing word counts against a find.
_COVERAGE_WEIGHT = 8.0
_NO_FIGURE_PENALTY, _SET_ASIDE_PENALTY = 4.0, 3.0
_FRAGMENT_PENALTY, _ECHO_PENALTY, _REASON_BONUS = 2.0, 10.0, 2.0
_FIELD_BONUS = 5.0
_FIELD = re.compile(r"([\w -]{2,30}): \S")
_REASON = re.compile(r"(?i)\b(?:because|due to|reasons?|since|so that|in order to|owing to)\b")
# The answer model's margin over "no answer": its weight, its bounds, and the most that it counts
# for when a figure is asked for and the answer has none.
_MARGIN_WEIGHT, _SURE_MARGIN, _WRONG_KIND_MARGIN = 0.3, 16.0, -5.0
_ANSWER_BONUS, _NO_ANSWER_MARGIN = 3.0, -10.0


class Scorer:
    """Scores on the scale of the model's logits, where an answer has more than 0. It blocks."""

    def __init__(self, models: Models, question: Question, explorer: Explorer) -> None:
        self._models = models
        self._question = question
        self._context, self._shown = explorer.context, explorer.shown
        # The ids of the facts in which the answer model found the answer.
        self._with_answer: set[str] = set()
        # The answer model's margin for each find that it has read.
        self.margins: list[float] = []

    def score(self, find: Find) -> float:
        gist = " ".join(self._shown[fact_id].quote for fact_id in self._gist(find))
        terms = terms_of(find, self._shown)
        share = coverage(self._question.weights, terms)
        score = self._judged(find, gist, gist) + _COVERAGE_WEIGHT * (share - 0.5)
        if score >= 0 and any(self.is_asked_field(self._shown[f].quote) for f in find["fact_ids"]):
            score += _FIELD_BONUS
        return score

    def second_opinion(self, find: Find) -> float:
        """What to add to its score, by whether the answer model finds an answer in it.

        The relevance model is content with a passage that has the question's words.
        """
        asked, fact_ids = self._question.text, self._gist(find)
        if not (model := self._models.answers):
            return 0.0
        quotes = [self._shown[fact_id].quote for fact_id in fact_ids]
        if any(map(self.is_asked_field, quotes)):
            return 0.0
        [span] = model.find(asked, [self._labelled(find, " ".join(quotes))], least=-math.inf)
        margin = max(min(span.score if span else -math.inf, _SURE_MARGIN), -_SURE_MARGIN)
        if span and asks_for_figure(asked) and not gives_figure(asked, span.text):
            margin = min(margin, _WRONG_KIND_MARGIN)
        self.margins.append(margin)
        for fact_id, quote in zip(fact_ids, quotes, strict=True):
            if span and margin > 0 and span.text in quote:
                self._with_answer.add(fact_id)
        if asks_for_words(asked):
            return _MARGIN_WEIGHT * margin
        # It was trained on answers of a few words, and seldom finds one to "How do I…?".
        return _MARGIN_WEIGHT * (margin + _SURE_MARGIN / 2) / 2

    def finds_no_answer(self) -> bool:
        """Whether the answer model is sure that none of the finds that it read has one."""
        is_sure = max(self.margins, default=0) < _NO_ANSWER_MARGIN
        return is_sure and asks_for_fact(self._question.text)

    def with_last_hops(self, finds: Sequence[Find]) -> list[Find]:
        """The end of a chain shares few words with the question, so the answer model reads it."""
        linked = [find for find in finds if find.get("via") and asks_for_words(self._question.text)]
        return [self._with_likeliest(f) if f in linked[:_LINKS_READ] else f for f in finds]

    def _with_likeliest(self, find: Find) -> Find:
        """Marks the fact with the best span, which for one link of a chain is seldom sure."""
        if len(find["fact_ids"]) < 2 or not (model := self._models.answers):
            return {**find, "likeliest": find["fact_ids"][0]}
        quotes = [self._shown[fact_id].quote for fact_id in find["fact_ids"]]
        text = first_words(" ".join(quotes), _MOST_WORDS)
        [span] = model.find(self._question.text, [text], least=-math.inf)
        ends = list(accumulate(len(quote) + 1 for quote in quotes))
        return {**find, "likeliest": find["fact_ids"][bisect(ends, span.start)]} if span else find

    def sentence_scores(self, find: Find) -> dict[str, float]:
        """The scores of its likeliest facts, by their ids."""
        fact_ids = find["fact_ids"]
        found = [fact_id for fact_id in fact_ids if fact_id in self._with_answer]
        tried = dict.fromkeys([*found, *self._by_match(find)[:3], *self._gist(find), fact_ids[0]])
        scores = {}
        for fact_id in list(tried)[:_SENTENCES_SCORED]:
            quote = self._shown[fact_id].quote
            score = self._judged(find, quote, quote)
            # Alone, "It opened in 1990" loses the words that its subject would give it.
            if leaning(quote) and (at := fact_ids.index(fact_id)):
                before = self._shown[fact_ids[at - 1]].quote
                score = max(score, self._judged(find, f"{before} {quote}", quote) - 1)
            scores[fact_id] = score + self._form_of(quote) + _ANSWER_BONUS * (fact_id in found)
        return scores

    def _form_of(self, sentence: str) -> float:
        """What the model overlooks: an echo of the question, its field, a reason, a fragment."""
        text = self._question.text
        if terms_in(sentence) <= terms_in(text) or sentence.endswith("?"):
            return -_ECHO_PENALTY
        if self.is_asked_field(sentence):
            return _FIELD_BONUS
        gives_reason = asks_why(text) and bool(_REASON.search(sentence))
        return _REASON_BONUS * gives_reason - _FRAGMENT_PENALTY * (1 - readability(sentence))

    def is_asked_field(self, sentence: str) -> bool:
        """Such as "Status: Final", if the question has the word "status"."""
        key = terms_in(found[1]) if (found := _FIELD.match(sentence)) else frozenset()
        asked = terms_in(self._question.text)
        return bool(key) and key <= asked and not terms_in(sentence) <= asked

    def _judged(self, find: Find, text: str, answer: str) -> float:
        asked = self._question.text
        [logit] = self._models.score(asked, [self._labelled(find, text)])
        lacks_figure = asks_for_figure(asked) and not gives_figure(asked, answer)
        # It may still answer, but after a passage that is in force.
        if logit > 0 and is_set_aside(self._context, self._shown[find["fact_ids"][0]], asked):
            logit = max(logit - _SET_ASIDE_PENALTY, 0)
        return logit - _NO_FIGURE_PENALTY * lacks_figure

    def _labelled(self, find: Find, text: str) -> str:
        passage = self._shown[find["fact_ids"][0]]
        file = file_label(passage)
        is_asked_for = terms_in(file) - terms_in(passage.title) & terms_in(self._question.text)
        labels = dict.fromkeys(
            filter(None, (file * bool(is_asked_for), passage.title, section_of(passage)))
        )
        cut = [first_words(label, _LABEL_WORDS) for label in labels]
        return ". ".join([*cut, first_words(text, _MOST_WORDS)])

    def _gist(self, find: Find) -> list[str]:
        kept, words = [], 0
        for fact_id in self._by_match(find):
            if words < _ENOUGH_WORDS:
                kept.append(fact_id)
                words += count_words(self._shown[fact_id].quote)
        return sorted(kept, key=find["fact_ids"].index)

    def _by_match(self, find: Find) -> list[str]:
        return by_match(self._question, find, self._shown)


def by_match(question: Question, find: Find, shown: Mapping[str, Passage]) -> list[str]:
    """Its facts, by their share of the question's words, and then by nearness to the best."""
    fact_ids = find["fact_ids"]
    title = terms_in(f"{shown[fact_ids[0]].title} {file_label(shown[fact_ids[0]])}")
    weights = {
        term: weight * (_TITLE_WORD_FACTOR if term in title else 1)
        for term, weight in question.weights.items()
    }
    matches = [coverage(weights, terms_in(shown[fact_id].quote)) for fact_id in fact_ids]
    best = matches.index(max(matches))
    order: Sequence[int] = sorted(
        range(len(matches)), key=lambda at: (-matches[at], abs(at - best))
    )
    return [fact_ids[at] for at in order]
