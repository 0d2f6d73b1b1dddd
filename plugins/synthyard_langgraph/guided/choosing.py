"""Which finds help with a question: by the relevance model, and in doubt by the job's model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypedDict

import regex

from synthyard_agents import asks_for_overview, terms_in
from synthyard_langgraph.guided import questions
from synthyard_langgraph.guided.asking import Asker
from synthyard_langgraph.guided.finding import Find, Finder
from synthyard_langgraph.guided.questions import share_in

# Logits of the relevance model. Between the first two, the job's model is asked. A question that
# no single passage answers scores lower, and so has the third in place of the second.
_SURELY_HELPS, _MAY_ANSWER, _MAY_HELP = 1.0, -2.0, -7.0
# A find this near to the best may be the one with the answer, or may add to a broad answer.
_FACT_MARGIN, _BROAD_MARGIN = 1.5, 6.0
# Shares of the question's terms in a text. A small model's yes or no is unreliable, so it decides
# only between the first and the last. The second decides if its reply is neither.
_SOME_WORDS, _MOST_WORDS, _ALL_WORDS = 0.25, 0.5, 0.9
# Below this margin, the answer model is sure that a text has no answer.
_NO_ANSWER = -5.0
_CLEAR_LEAD = 5.0
_MOST_REFUSALS = 2
_MOST_TOGETHER, _OPENINGS = 3, 3
# A whole sentence, and so no field, line of code or item of a list.
_PROSE = regex.compile(r"(?s)[\p{Lu}\p{Lo}\"“(].{15,}\p{Sentence_Terminal}[\"”')]*")


class Assignment(TypedDict):
    """One request to write."""

    question: str
    # The fact ids of each passage that the model reads.
    passages: list[list[str]]
    # Whether it wants one sentence, as opposed to a few.
    is_fact: bool
    # False if the passages may only be near the subject.
    is_sure: bool
    # The fact in which the answer model found an answer, if it did, and that answer's words.
    answering: list[str]
    answer: str


class Chooser:
    def __init__(self, finder: Finder, asker: Asker) -> None:
        self._finder, self._asker = finder, asker

    async def assignments(
        self, question: str, finds: Sequence[Find], most: int
    ) -> list[Assignment]:
        """`finds` are ranked. A fact takes one assignment, and a broad question up to `most`."""
        if asks_for_overview(question):
            return [assignment(question, [find]) for find in finds[:most]]
        if questions.asks_for_fact(question):
            return await self._for_fact(question, finds)
        return await self._for_broad_question(question, finds, most)

    async def for_section(
        self, subject: str, question: str, finds: Sequence[Find], most: int
    ) -> list[Assignment]:
        """The prose of every find that helps and is on the whole report's `subject`."""
        shown = self._finder.shown
        # A section that bears a document's title is about that one, and starts from its opening.
        own = [find for find in finds if shown[find["fact_ids"][0]].title == question]
        openings = sorted(own, key=lambda find: shown[find["fact_ids"][0]].start or 0)[:_OPENINGS]
        finds = [*openings, *(find for find in own or finds if find not in openings)]
        on_subject = {
            find["fact_ids"][0]
            for find in await self._finder.ranked(subject, finds)
            if find["score"] is None or find["score"] >= _MAY_HELP
        }
        chosen: list[Assignment] = []
        for find in finds:
            prose = [each for each in find["fact_ids"] if _PROSE.fullmatch(shown[each].quote)]
            is_wanted = find in openings or find["fact_ids"][0] in on_subject
            if prose and is_wanted and await self._helps(question, [find], _MAY_HELP, asks=False):
                chosen.append(assignment(question, [{**find, "fact_ids": prose}]))
        return self._in_reading_order(chosen[:most])

    def _in_reading_order(self, tasks: Sequence[Assignment]) -> list[Assignment]:
        """The best document first, and each one's passages as they stand in it."""
        firsts = [self._finder.shown[task["passages"][0][0]] for task in tasks]
        documents = [each.document_id for each in firsts]
        places = [(documents.index(each.document_id), each.start or 0) for each in firsts]
        return [tasks[at] for at in sorted(range(len(tasks)), key=places.__getitem__)]

    async def _for_fact(self, question: str, finds: Sequence[Find]) -> list[Assignment]:
        hops = questions.may_need_two_passages(question)
        for best in finds[:_MOST_REFUSALS]:
            linked = [find for find in finds if hops and _are_linked(best, find)]
            close = [find for find in finds[:2] if find != best and _gap(best, find) < _FACT_MARGIN]
            together = [best, *linked, *(find for find in close if find not in linked)]
            floor = _MAY_HELP if linked else _least_score(best, finds)
            if best["score"] is not None and best["score"] < floor:
                continue
            together = together[:_MOST_TOGETHER]
            if task := await self._from(question, together, floor, is_chain=bool(linked)):
                return [task]
        return []

    async def _from(
        self, question: str, finds: Sequence[Find], floor: float, *, is_chain: bool
    ) -> Assignment | None:
        """The request to answer from these finds, unless they don't seem to."""
        is_sure = (score := finds[0]["score"]) is None or score >= _SURELY_HELPS
        fact_ids = [each for find in finds for each in find["fact_ids"]]
        reading = await self._finder.answering_fact(question, fact_ids)
        # The answer model can't follow a chain from one passage to the next, or say yes or no.
        can_tell = not (is_chain or questions.asks_yes_or_no(question))
        margin = reading.margin if reading and can_tell else 0.0
        if margin < _NO_ANSWER and not is_sure:
            return None
        answering = [reading.fact_id] if reading and reading.margin > _NO_ANSWER else []
        finds = await self._finder.narrowed(question, finds, answering)
        if not await self._helps(question, finds, floor):
            return None
        task = assignment(question, finds, is_fact=True, is_sure=is_sure and margin >= 0)
        return {
            **task,
            "answering": answering,
            "answer": reading.answer if reading and answering else "",
        }

    async def _for_broad_question(
        self, question: str, finds: Sequence[Find], most: int
    ) -> list[Assignment]:
        chosen: list[Assignment] = []
        refusals = 0
        for find in finds:
            is_far = find["score"] is not None and _gap(finds[0], find) > _BROAD_MARGIN
            if len(chosen) >= most or refusals >= _MOST_REFUSALS or is_far:
                break
            if await self._helps(question, [find], _MAY_HELP):
                is_sure = find["score"] is None or find["score"] >= _MAY_ANSWER
                chosen.append(assignment(question, [find], is_sure=is_sure))
            else:
                refusals += 1
        return chosen

    async def _helps(
        self, question: str, finds: Sequence[Find], floor: float, *, asks: bool = True
    ) -> bool:
        """Unless it `asks`, words decide where the job's model would."""
        score = finds[0]["score"]
        if score is not None and not floor <= score < _SURELY_HELPS:
            return score >= _SURELY_HELPS
        text = self._finder.text_of(find["fact_ids"] for find in finds)
        share = share_in(question, terms_in(text))
        if share < _SOME_WORDS and (score is None or score < _MAY_ANSWER):
            return False
        if share >= _ALL_WORDS and score is None:
            return True
        said = await self._asker.helps(text, question) if asks else None
        return share >= _MOST_WORDS if said is None else said


def assignment(
    question: str, finds: Sequence[Find], *, is_fact: bool = False, is_sure: bool = True
) -> Assignment:
    passages = [find["fact_ids"] for find in finds]
    return Assignment(
        question=question,
        passages=passages,
        is_fact=is_fact,
        is_sure=is_sure,
        answering=[],
        answer="",
    )


def _are_linked(one: Find, other: Find) -> bool:
    return one != other and (one["via"] in other["fact_ids"] or other["via"] in one["fact_ids"])


def _least_score(best: Find, finds: Sequence[Find]) -> float:
    """A reworded question scores low, but its passage still stands far above the others."""
    stands_out = all(_gap(best, find) >= _CLEAR_LEAD for find in finds[:2] if find != best)
    return _MAY_ANSWER - _CLEAR_LEAD / 2 if stands_out and best == finds[0] else _MAY_ANSWER


def _gap(best: Find, other: Find) -> float:
    if best["score"] is None or other["score"] is None:
        return _FACT_MARGIN
    return abs(best["score"] - other["score"])
