"""Choosing which words of a statement are the cell's value."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import regex

from synthyard_agents.tables.vocabulary import GENERAL_TERMS, topics
from synthyard_base.text.tokens import search_terms
from synthyard_synthesis.documents.support.dates import Date
from synthyard_synthesis.documents.support.lexicon import CURRENCY_SIGNS, MONTHS
from synthyard_synthesis.documents.support.quantities import Quantity
from synthyard_synthesis.documents.support.reading import Token, read
from synthyard_synthesis.tables.questions import Expected
from synthyard_synthesis.tables.values import figures_in

Span = tuple[int, int]

# The sorts of answer that can be told by their looks.
SORTS: tuple[Expected, ...] = (
    *("money", "share", "duration", "count", "figure", "date"),
    *("name", "address"),
)

_DIMENSIONS: dict[str, Expected] = {
    **dict.fromkeys(("dollar", "euro", "pound", "yen", "rupee"), "money"),
    **dict.fromkeys(("time", "calendar"), "duration"),
    "share": "share",
}
# What the reader of figures takes apart: "sixty (60) days", "30 calendar days", "a month".
_DURATION = re.compile(
    r"(?:(?:\b[a-z]+(?:-[a-z]+)? )?\(\d+\)|\b\d+|\ba|\bone)[ -]"
    r"(?:(?:calendar|business|working|clear|full|consecutive) )?(?:hour|day|week|month|year)s?\b",
    re.IGNORECASE,
)
_AS_A_RATE = re.compile(r"\S*\d\S* (?:\w+ )?$|(?:once|twice|times) $")
# Sums that the reader of figures doesn't know for money, and then numbers with no currency at all.
_OTHER_MONEY = regex.compile(
    r"(?:\b\p{Lu}{3} ?|\p{Sc} ?|\b(?:Rs|kr)\.? ?)\d(?:[\d.,']*\d)?"
    r"|\d[\d.,']* ?(?:\p{Lu}{3}|pounds?|francs?|kr(?:on[eo]r)?|pesos|rand|zł)\b"
    r"|\b(?!last|first|next|each|the)[\w()]+ (?:month|week)(?:s|['’]s|s['’])?"
    r" (?:of )?(?:rent|salary|pay)\b"
)
_BARE_SUM = regex.compile(
    r"(?<=(?:^|\b(?:is|of|be|at|pays?|costs?|to) ))\d[\d.,]*\d"
    r"(?=$|[.,;](?!\d)| (?:per|a|each|monthly)\b)"
)
_PER = re.compile(
    r"(?: ?/ ?| (?:per|a|each|every) (?:calendar )?)(?:hour|day|week|month|year|annum)\b"
)
_BOUND = re.compile(r"\b(?:up to|about|over|(?<!no )(?<!not )(?:more|less) than) $")
_NAME = regex.compile(
    r"\b(?:(?:Mr|Mrs|Ms|Dr|St|\p{Lu})\. )*\p{Lu}[\w'’-]*\w"
    r"(?: (?:(?:&|of|de|van|von|der|da|la|al|bin) )*(?:\p{Lu}\. )*\p{Lu}[\w'’-]*\w)*"
    r"(?:, (?:Inc|LLC|Ltd)\b)?"
)
# "12 Mill Lane, Ashford" and "Bahnhofstraße 4, 80331 München".
_ADDRESS = regex.compile(
    r"(?:\b(?:Flat|Unit|Suite|Apartment|Apt\.?) \w+, )?"
    r"(?:(?<![\d,.:\p{Sc}])\b\d{1,5}[A-Za-z]?,? (?P<words>\p{Lu}[\w'’-]*(?: \p{Lu}[\w'’-]*)+)"
    r"|(?P<words>\b\p{Lu}[\w'’-]*(?: \p{Lu}[\w'’-]*)*) \d{1,4}[a-z]?(?=, \d{4,5} \p{Lu}))"
    r"(?:,(?: (?:\p{Lu}[\w'’-]*|\d[\dA-Z-]+\b))+){0,3}"
)
_FIRST_WORD = re.compile(r"\S+ ?")
_WORD = regex.compile(r"(?:[\p{Latin}\d]|(?<=\d)[.,](?=\d))+")
_PAIRS = ("()", "[]", "{}", "“”", '""', "''")
_LONGEST_QUOTE = 300


@lru_cache(maxsize=4096)
def values_of(text: str, expected: Expected) -> list[Span]:
    """Where the text has figures or names of the expected sort."""
    if expected not in SORTS:
        return []
    if expected == "name":
        return list(_names(text))
    if expected == "address":
        return _addresses(text)
    found = [place for each in figures_in(text) if (place := _place(text, each, expected))]
    if expected in ("duration", "figure"):
        spelled = [each.span() for each in _DURATION.finditer(text) if not _is_rate(each)]
        found = [*spelled, *(a for a in found if not any(overlap(a, b) for b in spelled))]
    if expected == "money" and not found:
        found = [each.span() for each in _OTHER_MONEY.finditer(text)]
        found = found or [each.span() for each in _BARE_SUM.finditer(text)]
    # "One thousand dollars ($1,000)" is one value.
    spelled_out = {a for a, b in pairwise(sorted(found)) if text[a[1] : b[0]] == " ("}
    return sorted(set(found) - spelled_out)


def _is_rate(duration: re.Match[str]) -> bool:
    """As in "$900 a month"."""
    before = duration.string[: duration.start()][-30:]
    return duration[0].startswith("a ") and bool(_AS_A_RATE.search(before))


def _addresses(text: str) -> list[Span]:
    found = _ADDRESS.finditer(text)
    return [each.span() for each in found if each["words"].split()[0].lower() not in MONTHS]


def _names(text: str) -> Iterator[Span]:
    """Contracts write their parties' roles with capitals too, and those are no names."""
    addresses = _addresses(text)
    for found in _NAME.finditer(text):
        start, end = found.span()
        if any(overlap((start, end), each) for each in addresses):
            continue
        while (word := _FIRST_WORD.match(text, start, end)) and _is_common(word[0]):
            start = word.end()
        is_one_word = " " not in text[start:end]
        follows_article = text[:start].lower().endswith(("the ", "this ", '"', "“"))
        is_other = text[start:end].lower() in (*MONTHS, *CURRENCY_SIGNS)
        # As in "TO HAVE AND TO HOLD the premises".
        is_other |= found[0].isupper() and start > found.start()
        if start >= end or (is_one_word and (follows_article or is_other or not start)):
            continue
        # As in "the Demised Premises".
        if not (follows_article and _is_common(text[start:end].split()[-1])):
            yield start, end


def _is_common(word: str) -> bool:
    terms = search_terms(word)
    is_known = any(terms[0] in each.terms for each in topics() if terms and "name" in each.sorts)
    return not terms or is_known or terms[0] in GENERAL_TERMS


def _place(text: str, token: Token, expected: Expected) -> Span | None:
    figure = token.figure
    if isinstance(figure, Date):
        is_fit = expected == "date" and (bool(figure.year or figure.day) or len(token.text) > 3)
    else:
        assert isinstance(figure, Quantity)
        sort = _DIMENSIONS.get(figure.unit.dimension) if figure.unit else None
        is_year = expected == "date" and figure.is_year
        is_count = expected == "count" and sort is None
        is_fit = not figure.loose and (expected in (sort, "figure") or is_count or is_year)
    # The reader's text is normalised, so its offsets may be a little out.
    start = text.find(token.text, max(token.start - 8, 0)) if is_fit else -1
    return (start, start + len(token.text)) if start >= 0 else None


def overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def widened(text: str, value: Span, span: Span | None, expected: Expected) -> str:
    """A figure or a name, with the words that belong to it. `span` is the answer model's."""
    start, end = value
    if span and expected in ("date", "name") and _is_a_series(text[slice(*span)], expected):
        return cut(text, (min(start, span[0]), max(end, span[1])))
    # An amount that is "per week" says so, or it would pass for a monthly one.
    if rate := _PER.match(text, end):
        end = rate.end()
    if bound := _BOUND.search(text, 0, start):
        start = bound.start()
    return text[start:end]


def _is_a_series(text: str, expected: Expected) -> bool:
    """A range of dates, or a list of people."""
    gaps = [text[a[1] : b[0]] for a, b in pairwise(values_of(text, expected))]
    return bool(gaps) and all(len(gap.split()) <= 2 for gap in gaps)


def cut(text: str, span: Span | None) -> str:
    """The span's whole words. With none, or one that is negated, the sentence or its opening."""
    if span and not _is_denied(text, span):
        start, end = span
        for word in _WORD.finditer(text):
            if overlap(word.span(), span):
                start, end = min(start, word.start()), max(end, word.end())
        start, end = _with_its_marks(text, start, end)
        return text[start:end].strip(" ,;:").removesuffix("." * (end == len(text)))
    if len(text := " ".join(text.split())) <= _LONGEST_QUOTE:
        return text
    opening = text[:_LONGEST_QUOTE]
    return f"{opening.rpartition(' ')[0] or opening} …"


def _with_its_marks(text: str, start: int, end: int) -> Span:
    """The answer model often leaves out the first or the last bracket or quotation mark."""
    for pair in _PAIRS:
        opening, closing = pair[0], pair[1]
        first, last = text.find(opening, start, end), text.find(closing, start, end)
        if last >= 0 and not 0 <= first < last and text[start - 1 : start] == opening:
            start -= 1
        first, last = text.rfind(opening, start, end), text.rfind(closing, start, end)
        if first >= max(last, 0) and text[end : end + 1] == closing:
            end += 1
    return start, end


def _is_denied(text: str, span: Span) -> bool:
    tokens = [token for token in read(text).tokens if token.start < span[1]]
    own = [token for token in tokens if token.clause == tokens[-1].clause and token.end <= span[0]]
    return any(token.kind == "negation" and not token.doubtful for token in own[-8:])
