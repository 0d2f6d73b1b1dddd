"""A document as statements that can each answer a column: sentences, and lines of forms."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import regex

from synthyard_base.text.tokens import search_terms
from synthyard_corpus.passage import Passage

_NUMBERING = re.compile(r"^(?:(?:article|section|clause|§) ?)?\d+(?:\.\d+)*[.):]? ", re.IGNORECASE)
# The readers write a table's row as "Item: Rent; Amount: $900".
_PAIR = re.compile(r"([^:：;]{1,60})(?:: |：)(.+?)(?:; (?=[^:;]{1,60}: )|$)", re.DOTALL)
# Lines of a form that were run together: "Tenant: Ann Lee Monthly rent: $900".
_NEXT_LABEL = regex.compile(r"(?<=: \S.*?)\s(?=\p{Lu}[\w-]*(?: \(?[\p{Ll}-]+\)?){0,4}: )")
# "This lease" points to no earlier sentence, as "this sum" does.
_OF_THE_DOCUMENT = re.compile(
    r"This (?:\w+ )?(?:agreement|lease|tenancy|contract|document|letter|offer|order|role|report"
    r"|paper|study|work)\b",
    re.IGNORECASE,
)
_VALUE_HEADING = re.compile(
    r"(?:details?|values?|answer|description|amount|terms?)$", re.IGNORECASE
)
# An entry of a reference list is about another work. A lease's "References" are not such a list.
_CITES = re.compile(r"^\[\d+\]|://|\bet al\b|\b(?:19|20)\d\d[a-z]?[).;,]")
_SOURCES = re.compile(r"[\d. ]*(?:references|bibliography|works cited)", re.IGNORECASE)
_MOST_LABEL_WORDS = 6
_MOST_VALUE_WORDS = 14
# A sentence this short, such as "Not permitted.", may mean nothing without its heading.
_MOST_LEANING_WORDS = 8
_LONGEST_FORM = 2000


@dataclass(frozen=True)
class Statement:
    """A passage, or one line of a form that is within it."""

    passage: Passage
    # Its place among the document's passages.
    position: int
    # What it is filed under: a form's label, or else its heading.
    label: str
    # Words of the passage's quote.
    text: str
    # Whether `text` is just the value that the label names, as in "Rent: $900".
    is_entry: bool = False

    @cached_property
    def in_full(self) -> str:
        """With its label and the earlier words that it needs, as a model reads it."""
        is_whole = self.is_entry or _OF_THE_DOCUMENT.match(self.text)
        context = None if is_whole else self.passage.context
        return " ".join(filter(None, [self.label and f"{self.label}:", context, self.text]))

    @property
    def as_premise(self) -> str:
        """Under the heading "Furnished", any sentence would seem to say that a flat is."""
        stands_alone = not self.is_entry and len(self.text.split()) > _MOST_LEANING_WORDS
        return self.in_full.removeprefix(f"{self.label}: ") if stands_alone else self.in_full

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(search_terms(self.in_full))

    @cached_property
    def label_terms(self) -> frozenset[str]:
        return frozenset(search_terms(self.label))


def statements_of(passages: Sequence[Passage]) -> list[Statement]:
    statements: list[Statement] = []
    # Plain text has headings too, such as "4. RENT.", which the readers give as sentences.
    plain_heading, reach = "", 0
    for position, passage in enumerate(passages):
        text = _NUMBERING.sub("", passage.quote)
        if _is_heading(text, is_numbered=text != passage.quote):
            plain_heading, reach = text.strip(" .:").capitalize(), position + 3
            continue
        if position > reach or text != passage.quote:
            plain_heading = ""
        heading = plain_heading or (passage.heading or "").rpartition(" / ")[2]
        if _SOURCES.fullmatch(heading) and _CITES.search(text):
            continue
        lines = list(_labelled(text)) or [(_NUMBERING.sub("", heading), text, False)]
        statements += [Statement(passage, position, *line) for line in lines]
    return statements


def _is_heading(text: str, *, is_numbered: bool) -> bool:
    words = text.split()
    if len(words) > 4 or ":" in text[:-1] or any(map(str.isdigit, text)):
        return False
    return text.isupper() or text.endswith(":") or (is_numbered and text.istitle())


def _labelled(text: str) -> Iterator[tuple[str, str, bool]]:
    if len(text) > _LONGEST_FORM or not _PAIR.match(text):
        return
    pairs = _PAIR.findall(text)
    if len(pairs) == 1:
        pairs = [pair for line in _NEXT_LABEL.split(text) for pair in _PAIR.findall(line)]
    elif len(pairs) == 2 and _is_label(pairs[0][1]):
        # In a table of two columns, the first is often the label of the second.
        pairs = [(pairs[0][1], pairs[1][1]), *([] if _VALUE_HEADING.match(pairs[1][0]) else pairs)]
    if pairs and _is_label(pairs[0][0]):
        for label, value in pairs:
            words = len(value.split())
            is_sentence = words > _MOST_VALUE_WORDS or (words > 4 and value.endswith((".", "。")))
            yield label.strip(), value.strip(), not is_sentence


def _is_label(text: str) -> bool:
    return len(text.split()) <= _MOST_LABEL_WORDS and not text[:1].isdigit()
