"""What a question's form says about the answer that it needs. The patterns are English."""

from __future__ import annotations

import re

from synthyard_agents import count_words, split_sentences, terms_in

MOST_PARTS = 8

_QUESTION_MARKS = ("?", "？", "؟")
_ASKING = r"(?:who|whom|whose|when|where|which|what|why|how)"
_FACT = re.compile(
    r"\b(?:who|whom|whose|when|where|which|what"
    r"|how (?:many|much|long|old|far|high|often|fast|big|large|tall|wide|deep))\b"
    r"|^\W*name (?:one|an?|the)\b",
    re.I,
)
_BROAD = re.compile(
    r"^\W*(?:why|what (?:are|happens|can|should|causes|limits|affects))\b|\b(?:explain|describe"
    r"|compare|summari[sz]e|summary|overview|known about|findings|pros and cons)\b",
    re.I,
)
_YES_OR_NO = re.compile(r"^\W*(?:is|are|was|were|do|does|did|has|have) (?!there )[^?]+\?$", re.I)
_ASKS_FOR_NAME = re.compile(r"\b(?:called|known as) ?\?$", re.I)
_COMPOUND = re.compile(rf"\b{_ASKING}\b.+[ ,]and {_ASKING}\b", re.I)
# "the director of Alien", "the town where she was born": a thing that has to be looked up first.
_DESCRIPTION = re.compile(r"\b[Tt]he (?:[\w-]+ ){1,4}(?:that|which|where|who|whose|of [A-Z])")
_PRONOUN = re.compile(r"\b(?:it|its|he|his|she|her|they|their|them)\b", re.I)
_LIST_MARKER = re.compile(r"^\W*(?:\d+[.)]\s*)?")
_LONG_QUESTION_WORDS = 16


def share_in(text: str, terms: frozenset[str]) -> float:
    """The share of the text's terms that are among `terms`."""
    return len(terms_in(text) & terms) / (len(terms_in(text)) or 1)


def asks_for_fact(question: str) -> bool:
    """Such as "Who wrote it?", which a sentence or two answer."""
    is_narrow = _FACT.search(question) and not _BROAD.search(question)
    return bool(is_narrow or _ASKS_FOR_NAME.search(question) or asks_yes_or_no(question))


def asks_yes_or_no(question: str) -> bool:
    return bool(_YES_OR_NO.search(question))


def may_need_two_passages(question: str) -> bool:
    return count_words(question) >= _LONG_QUESTION_WORDS or bool(_DESCRIPTION.search(question))


def is_latin(text: str) -> bool:
    letters = [letter for letter in text if letter.isalpha()]
    return sum(letter < "\u0250" for letter in letters) * 2 > len(letters)


def is_compound(question: str) -> bool:
    """Such as "Who built it, and when did it open?", which only a model can split."""
    return bool(_COMPOUND.search(question))


def leans_on_another(question: str) -> bool:
    """Such as "When did it open?", whose subject is in the question before it."""
    return bool(_PRONOUN.search(question))


def questions_in(text: str) -> list[str]:
    """Its sentences that are questions, once each, without the markers of a list."""
    lines = (_LIST_MARKER.sub("", line).strip("* ") for line in text.splitlines())
    sentences = (line[start:end] for line in lines for start, end in split_sentences(line))
    return list(dict.fromkeys(s for s in sentences if s.endswith(_QUESTION_MARKS) and terms_in(s)))
