"""From the model's prose to cited sentences. What fails the check gives way to a quote."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

from synthyard.plugins import AgentContext
from synthyard_agents import (
    count_words,
    escape_markdown,
    leaning,
    neighbours_among,
    quoted_paragraphs,
    support_of,
    terms_in,
)
from synthyard_langgraph.guided.asking import Asker
from synthyard_langgraph.guided.choosing import Assignment
from synthyard_langgraph.guided.finding import Finder
from synthyard_langgraph.guided.questions import share_in

# "John Elway" alone stands in the source whatever was asked, so no check could fail it.
_FEWEST_WORDS = 3
_MOST_SOURCES = 3
# The share of a sentence's terms that its sources must hold. The check alone passes some
# additions, and a small model makes many.
_FROM_SOURCES = 0.75
# With this share of a fact's terms, the model has all but quoted it.
_REPEATS_FACT = 0.85
_DECLINES = re.compile(
    r"\b(?:text|passage|question)\b.{0,30}\b(?:not|no|n't)\b.{0,12}"
    r"\b(?:mention|provide|specif|say|state|contain|give|answer|inform|tell)"
    r"|\bnot (?:\w+ )?(?:mentioned|provided|specified|stated|given) in the\b",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_THE_TEXT = re.compile(r"\bthe (?:text|question)\b", re.IGNORECASE)
# The check can't tell whether a "Yes" or a "No" is right, so that goes too.
_ABOUT_THE_TEXT = re.compile(
    r"^(?:(?:Yes|No),|(?:According to|Based on) the (?:\w+ )?text,"
    r"|The text (?:also )?(?:tells(?: us)?|says|states|mentions|explains|notes) that) (.)"
)


class Writer:
    def __init__(self, context: AgentContext, finder: Finder, asker: Asker) -> None:
        self._context, self._finder, self._asker = context, finder, asker
        self._shown = finder.shown

    async def paragraphs(self, task: Assignment) -> list[str]:
        """Empty if doubtful passages turn out not to answer."""
        question, text = task["question"], self._finder.text_of(task["passages"])
        fact_ids = _facts_of(task)
        write = self._asker.answer if task["is_fact"] else self._asker.explain
        sentences = await write(text, question)
        if sentences and _DECLINES.search(sentences[0]) and not task["is_sure"]:
            return []
        fits = partial(self._gives_the_answer, task) if task["is_fact"] else None
        passed, failed = await self.checked(sentences, fact_ids, fits)
        best = task["answering"]
        # Where the model and the answer model chose the same fact, no third opinion is needed.
        if best not in passed.values():
            best = [*best, *(await self._finder.best_facts(question, fact_ids))[:1]]
        # From several facts it would only join them again, so those are quoted at once.
        if not passed and len(set(failed)) <= 1 and self._context.settings.max_repairs:
            near = sorted({*failed, *best}, key=fact_ids.index)
            passages = [find["fact_ids"] for find in self._finder.by_document(near)]
            again = await self._asker.restate(self._finder.text_of(passages), question)
            passed, _ = await self.checked(again, near, fits)
        if task["is_fact"]:
            # A small model can write a true sentence that misses the question, so the reader
            # also gets the source's best one.
            others = () if passed else self._adding_to(best, failed, question)
            return self._joined(passed, [*best, *others], fact_ids)
        cited = {each for ids in passed.values() for each in ids}
        replaced = [each for each in failed if each not in cited]
        return self._joined(passed, replaced if passed else [*best, *replaced], fact_ids)

    async def quotes(self, task: Assignment) -> list[str]:
        """The best sentence that can stand alone and those after it, with no call to the model."""
        fact_ids = _facts_of(task)
        openers = [each for each in fact_ids if not leaning(self._shown[each].quote)]
        if not (best := await self._finder.best_facts(task["question"], openers)):
            return []
        run = neighbours_among(fact_ids[fact_ids.index(best[0]) :], self._shown)[0]
        return self._joined({}, run[:_MOST_SOURCES], fact_ids)

    def heading(self, task: Assignment) -> str:
        """Without it, a reader can't tell whose "this proposal" it is, or that it was rejected."""
        passage = self._shown[task["passages"][0][0]]
        section = (passage.heading or "").removeprefix(passage.title).strip(" /")
        title = "" if section and passage.title == task["question"] else passage.title
        return f"### {escape_markdown(': '.join(filter(None, [title, section])))}"

    async def checked(
        self,
        sentences: Sequence[str],
        fact_ids: Sequence[str],
        fits: Callable[[str, str], bool] | None = None,
    ) -> tuple[dict[str, list[str]], list[str]]:
        """The sentences that pass, with their facts, and the facts behind those that fail."""
        passed: dict[str, list[str]] = {}
        failed: list[str] = []
        for before, sentence in pairwise(["", *map(_plain, sentences)]):
            if _DECLINES.search(sentence) or not (sources := self._sources(sentence, fact_ids)):
                continue
            is_orphan = bool(before and before not in passed and leaning(sentence))
            is_fit = not is_orphan and (not fits or fits(sentence, sources[0]))
            # A small model joins two facts wrongly, and the check finds all the words in them.
            if is_fit and await self._holds(sentence, sources[:1]):
                passed[sentence] = sources[:1]
            else:
                failed += sources
        return passed, failed

    def _gives_the_answer(self, task: Assignment, sentence: str, fact_id: str) -> bool:
        """A small model may take the wrong name or figure from the right sentence."""
        # Where the passage may not answer, it also puts the question's words in the source's mouth.
        echoed = terms_in(sentence) & terms_in(task["question"])
        if not task["is_sure"] and echoed - terms_in(self._finder.text_of([[fact_id]])):
            return False
        if answer := terms_in(task["answer"]) - terms_in(task["question"]):
            return bool(answer & terms_in(sentence))
        asked = set(_FIGURE.findall(task["question"]))
        offered = set(_FIGURE.findall(self._shown[fact_id].quote)) - asked
        taken = offered.intersection(_FIGURE.findall(sentence))
        return not taken or taken == offered

    def _adding_to(self, best: list[str], failed: list[str], question: str) -> list[str]:
        """The main fact behind a failed sentence, and others with more of the question in them."""
        quoted = [*best, *failed[:1]]
        for fact_id in failed[1:]:
            held = terms_in(" ".join(self._shown[each].quote for each in quoted))
            if terms_in(self._shown[fact_id].quote) & terms_in(question) - held:
                quoted.append(fact_id)
        return quoted

    async def _holds(self, sentence: str, sources: Sequence[str]) -> bool:
        held = terms_in(self._finder.text_of([each] for each in sources))
        is_whole = count_words(sentence) >= _FEWEST_WORDS and sentence[-1] not in "?？:："
        if about_the_request := _THE_TEXT.search(sentence):
            is_whole &= any(
                about_the_request[0].lower() in self._shown[f].quote.lower() for f in sources
            )
        if not is_whole or share_in(sentence, held) < _FROM_SOURCES:
            return False
        verdicts = await support_of(self._context, cited(sentence, sources))
        return bool(verdicts) and not {"unsupported", "uncited", None} & set(verdicts)

    def _sources(self, sentence: str, fact_ids: Sequence[str]) -> list[str]:
        """The fewest facts that hold its terms, the one with most of them first."""
        wanted, sources = terms_in(sentence), list[str]()
        while len(sources) < _MOST_SOURCES:
            gains = [len(wanted & terms_in(self._shown[each].quote)) for each in fact_ids]
            if not max(gains):
                break
            sources.append(fact_ids[gains.index(max(gains))])
            wanted -= terms_in(self._finder.text_of([sources[-1:]]))
        return sources

    def _joined(
        self, passed: dict[str, list[str]], quoted: Sequence[str], order: list[str]
    ) -> list[str]:
        said = frozenset[str]().union(*map(terms_in, passed))
        unsaid = {f for f in quoted if share_in(self._shown[f].quote, said) < _REPEATS_FACT}
        for before, fact_id in reversed(list(pairwise(order))):
            passage = self._shown[fact_id]
            if (
                fact_id in unsaid
                and leaning(passage.quote)
                and passage.follows(self._shown[before])
            ):
                unsaid.add(before)
        # In one quote, the "It" of a later sentence would seem to mean the wrong thing.
        runs = neighbours_among(sorted(unsaid, key=order.index), self._shown)
        quotes = [quote for run in runs for quote in quoted_paragraphs(run, self._shown)]
        prose = " ".join(cited(sentence, sources) for sentence, sources in passed.items())
        return [*filter(None, [prose]), *map(_set_off, quotes)]


def cited(sentence: str, fact_ids: Sequence[str]) -> str:
    return f"{escape_markdown(sentence)} {''.join(f'[{each}]' for each in fact_ids)}"


def _facts_of(task: Assignment) -> list[str]:
    return list(dict.fromkeys(each for ids in task["passages"] for each in ids))


def _set_off(quote: str) -> str:
    """A block of code is set off already, and a mark before its fence would break it."""
    return quote if quote.startswith("```") else f"> {quote}"


def _plain(sentence: str) -> str:
    """The reader never sees "the text" that the model was given."""
    sentence = _ABOUT_THE_TEXT.sub(lambda found: found[1].upper(), sentence)
    return f"{sentence}." if sentence[-1].isalnum() else sentence
