"""Whether the finds answer one part of a question, and which of them do."""

from __future__ import annotations

import math
from collections.abc import Sequence

from synthyard_agents import tally_of, terms_in
from synthyard_extractive import forms
from synthyard_extractive.explorer import Explorer
from synthyard_extractive.extremes import with_extreme
from synthyard_extractive.finds import Find, coverage, terms_of, weakened
from synthyard_extractive.mentions import Mentions
from synthyard_extractive.models import Models
from synthyard_extractive.parts import Part
from synthyard_extractive.relevance import ON_SUBJECT, is_near
from synthyard_extractive.scoring import Scorer, by_match
from synthyard_extractive.tallying import tallied
from synthyard_extractive.verdict import BY_CHAIN, BY_SUBJECT, Verdict

# Scores, on the scale of the model's logits. Above the first, a find answers.
_ANSWERS, _CLEARLY_ANSWERS, _SURELY_ANSWERS, _MAY_HELP = 0.0, 1.5, 5.0, -8.0
# More is needed once the answer model has had its say. Above the second, no rival is looked for.
_CLEARLY_STATES, _BEYOND_COMPARE = 4.0, 7.0
# How far below the best find another may score and still be quoted.
_FACT_MARGIN, _OPEN_MARGIN, _QUOTED_MARGIN = 2.5, 4.0, 9.0
_FIRST_SCORED, _MOST_SCORED, _SCORED_FOR_A_FACT = 4, 8, 12
_FINDS_READ_CLOSELY, _MOST_ANSWERS = 3, 3
# The answer model reads at most this many finds, and none with a lower score.
_MOST_READ, _WORTH_READING = 4, -4.5
_DENYING_MARGIN, _DENIAL = -3.0, 2.0
# The share of the question's words that makes a later find worth scoring.
_WORTH_SCORING = 0.4
# The share that two linked finds must hold between them.
_CHAIN_SHARE = 0.33
_LINK_GAIN, _MOST_OF_THE_WORDS = 0.15, 0.65
# Without the model: the nearness that a question of fact needs, and that leaves no doubt.
_NEAR_FACT, _NEAR_ENOUGH = 0.5, 0.6


class Judge:
    """Judges one part. Its methods block. Without a model it goes by words and embeddings."""

    def __init__(
        self, explorer: Explorer, models: Models, part: Part, finds: Sequence[Find]
    ) -> None:
        self._explorer, self._shown, self._part = explorer, explorer.shown, part
        self._question = explorer.question(part.query, finds)
        self._found = list(finds)
        self.mentions = Mentions(self._question, finds, self._shown)
        self._finds = self.mentions.on_the_right_names(finds)
        self._scorer = None
        if self._finds and self.mentions.is_english and models.relevance:
            self._scorer = Scorer(models, self._question, explorer)
        self._scores: dict[int, float] = {}

    def verdict(self) -> Verdict:
        if self._question.asks_for_overview:
            return Verdict(self._found)
        if not self._finds or self.mentions.lacks_its_subject():
            return Verdict()
        term = forms.term_to_define(self._part.query)
        if defining := [find for find in self._found if term and find.get("defines") == term]:
            return Verdict([{**defining[0], "strength": 1.0}], defining[0]["fact_ids"])
        if self._part.side:
            return self._on_side()
        verdict = self._by_model(self._scorer) if self._scorer else self._by_words()
        if self._scorer and forms.has_hops(self._part.query):
            verdict.finds = self._scorer.with_last_hops(verdict.finds)
        if tally := tally_of(self._part.query):
            return tallied(self._explorer, self._question, tally, self._finds, verdict)
        return with_extreme(self._part.query, self._finds, verdict, self._shown)

    def nearest(self) -> list[str]:
        """The best fact of each find, the nearest first."""
        scored = [self._finds[at] for at in self._ranked()]
        finds = [*scored, *(find for find in self._found if find not in scored)]
        return [by_match(self._question, find, self._shown)[0] for find in finds]

    def _by_model(self, scorer: Scorer) -> Verdict:
        text, finds = self._part.query, self._finds
        is_fact = forms.asks_for_fact(text)
        best = self._score(scorer, is_fact)
        # The relevance model's faint yes gives way to the answer model's no.
        is_denied = forms.asks_for_words(text) and max(scorer.margins, default=0) < _DENYING_MARGIN
        best -= _DENIAL * (is_denied and _ANSWERS <= best < _DENIAL)
        if best >= _ANSWERS and forms.is_survey(text):
            helpful = [f for at, f in enumerate(finds) if self._scores.get(at, best) >= _MAY_HELP]
            return Verdict(helpful, self._answers(scorer, 1)[:1])
        if best >= _ANSWERS and self._may_hop():
            doubts = [BY_SUBJECT] if best < _CLEARLY_ANSWERS or scorer.finds_no_answer() else []
            if best < _SURELY_ANSWERS and self._chain_share() >= _CHAIN_SHARE:
                return Verdict(finds, doubts=doubts)
            return Verdict(self._links(), self._answers(scorer, 1)[:1], doubts)
        if best >= _ANSWERS:
            return self._answered(scorer, best, is_fact)
        if self._is_chain():
            return Verdict(finds, doubts=[BY_CHAIN])
        if best >= _MAY_HELP / 2 and (forms.describes_by_clause(text) or self._names_two_titles()):
            return Verdict(finds, doubts=[BY_CHAIN])
        # The longer a broad question is, the less the model and its words say about it.
        is_long = forms.is_long(text)
        least = _NEAR_FACT if is_long else _NEAR_ENOUGH
        if forms.is_survey(text) and (is_long or best >= _MAY_HELP) and self._is_near(least):
            return Verdict(finds, doubts=[BY_SUBJECT])
        return Verdict()

    def _score(self, scorer: Scorer, is_fact: bool) -> float:
        """The best score. Later finds are scored only where that could change the result."""
        best, is_wide = -math.inf, self._may_hop() or forms.is_survey(self._part.query)
        for at, find in enumerate(self._finds[: _SCORED_FOR_A_FACT if is_fact else _MOST_SCORED]):
            could_win = best < _BEYOND_COMPARE and self._share(find) >= _WORTH_SCORING
            could_be_quoted = best >= _ANSWERS and not (is_fact or is_wide)
            if at < _FIRST_SCORED or could_win or could_be_quoted:
                self._scores[at] = scorer.score(find)
                best = max(best, self._scores[at])
        text = self._part.query
        is_open_to_doubt = is_fact or best < _BEYOND_COMPARE
        if is_open_to_doubt and not (forms.is_survey(text) or self._part.side or self._is_chain()):
            self._read_closely(scorer)
        return max(self._scores.values())

    def _read_closely(self, scorer: Scorer) -> None:
        """The answer model reads the best finds. The others can't then pass those that it read."""
        read: list[float] = []
        for at in self._ranked():
            score, best = self._scores[at], max(read, default=-math.inf)
            could_win = score > max(best - _FACT_MARGIN, _WORTH_READING)
            if could_win and len(read) < _MOST_READ:
                self._scores[at] += scorer.second_opinion(self._finds[at])
                read.append(self._scores[at])
            elif read:
                self._scores[at] = min(score, best - _FACT_MARGIN)

    def _is_chain(self) -> bool:
        return forms.has_hops(self._part.query) and self._chain_share() >= _CHAIN_SHARE

    def _answered(self, scorer: Scorer, best: float, is_fact: bool) -> Verdict:
        least = max(best - _QUOTED_MARGIN, _MAY_HELP / 2)
        kept = [
            weakened(find, 1 + (self._scores[at] - best) / (3 * _QUOTED_MARGIN))
            for at, find in enumerate(self._finds)
            if self._scores.get(at, -math.inf) >= least
        ]
        # If most of the scored finds help, so will those that follow them.
        if len(kept) > _FIRST_SCORED:
            kept += [weakened(find, 0.7) for find in self._finds[_MOST_SCORED:]]
        clearly = _CLEARLY_STATES if scorer.margins else _CLEARLY_ANSWERS
        # Nothing points to the answer to "Must I pay it back?", so the passage needs its words.
        if not is_fact and self._share(self._finds[self._ranked()[0]]) < _MOST_OF_THE_WORDS:
            clearly = _BEYOND_COMPARE
        doubts = [BY_SUBJECT] if best < clearly or scorer.finds_no_answer() else []
        answers = self._answers(scorer, _FINDS_READ_CLOSELY if is_fact else 2)
        if not (is_fact or scorer.is_asked_field(self._shown[answers[0]].quote)):
            return Verdict(kept, answers[:2], doubts)
        answering = (find for find in self._finds if not set(answers).isdisjoint(find["fact_ids"]))
        return Verdict([{**find, "focus": "sentence"} for find in answering], answers, doubts)

    def _answers(self, scorer: Scorer, finds: int) -> list[str]:
        """The best sentence of the best few finds, and those that come close to it."""
        ranked = self._ranked()[:finds]
        scores: dict[str, float] = {}
        for at in ranked:
            if self._scores[at] >= max(self._scores[ranked[0]] - _OPEN_MARGIN, _ANSWERS):
                scores |= scorer.sentence_scores(self._finds[at])
        best = sorted(scores, key=lambda fact_id: -scores[fact_id])[:_MOST_ANSWERS]
        return [fact_id for fact_id in best if scores[fact_id] >= scores[best[0]] - _FACT_MARGIN]

    def _by_words(self) -> Verdict:
        is_fact = self.mentions.is_english and forms.asks_for_fact(self._part.query)
        if self._is_near(_NEAR_ENOUGH):
            return Verdict(self._finds)
        if self.mentions.missing or not self._is_near(_NEAR_FACT if is_fact else ON_SUBJECT):
            return Verdict()
        return Verdict(self._finds, doubts=[BY_SUBJECT])

    def _on_side(self) -> Verdict:
        """A side needs a passage about it, and on the aspect if the question names one."""
        side = self._explorer.question(self._part.side, self._finds).weights
        about = [f for f in self._finds if coverage(side, terms_of(f, self._shown)) > _NEAR_ENOUGH]
        self._finds = about
        if about and self._part.aspect:
            return self._by_model(self._scorer) if self._scorer else self._by_words()
        asks_what_it_is = about and self._part.query.startswith("What is ")
        if asks_what_it_is and self._scorer and (defined := self._by_model(self._scorer)).finds:
            return Verdict([{**f, "focus": "paragraph"} for f in defined.finds], defined.answers)
        about = sorted(about, key=lambda find: -coverage(side, terms_in(self._title(find))))
        if not about:
            return Verdict()
        # "Which is older?" has no words to look for, so the passage is quoted at more length.
        linked = [find for find in self._found if find.get("via") in about[0]["fact_ids"]]
        finds: list[Find] = [{**about[0], "strength": 1.0}]
        finds += [weakened(find, 0.6) for find in (*about[1:3], *linked)]
        return Verdict(finds, [by_match(self._question, about[0], self._shown)[0]])

    def _may_hop(self) -> bool:
        text = self._part.query
        if forms.is_survey(text):
            return False
        if forms.has_hops(text) or forms.is_long(text):
            return True
        # With one name, a link must add words that no passage has alone.
        names, alone = len(self.mentions.names), max(map(self._share, self._finds))
        return names > 0 and self._chain_share() > (alone + _LINK_GAIN if names == 1 else 0)

    def _names_two_titles(self) -> bool:
        """Whether the question is about two documents, so that neither can answer it alone."""
        titles = {terms_in(self._title(find).partition(" (")[0]) for find in self._finds}
        return sum(terms_in(name) in titles for name in self.mentions.names) > 1

    def _links(self) -> list[Find]:
        """The finds that could be links of a chain, though each alone may score low."""
        bridges = {find.get("via") for find in self._finds}
        return [
            find
            for at, find in enumerate(self._finds)
            if find.get("via")
            or not bridges.isdisjoint(find["fact_ids"])
            or self._scores.get(at, _MAY_HELP) > _MAY_HELP / 2
            or self._share(find) >= _CHAIN_SHARE
        ]

    def _chain_share(self) -> float:
        finds, shown = self._finds[:_MOST_SCORED], self._shown
        chains = (
            terms_of(first, shown) | terms_of(second, shown)
            for first in finds
            for second in finds
            if second.get("via") in first["fact_ids"] and self._title(first) != self._title(second)
        )
        return max((coverage(self._question.weights, terms) for terms in chains), default=0.0)

    def _ranked(self) -> list[int]:
        return sorted(self._scores, key=lambda at: -self._scores[at])

    def _is_near(self, least: float) -> bool:
        return is_near(self._explorer, self._question, self._finds, least)

    def _share(self, find: Find) -> float:
        return coverage(self._question.weights, terms_of(find, self._shown))

    def _title(self, find: Find) -> str:
        return self._shown[find["fact_ids"][0]].title
