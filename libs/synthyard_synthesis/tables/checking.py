"""The verdict on one cell: whether the passages that it cites bear its value out."""

from __future__ import annotations

import calendar
import re
from collections.abc import Sequence
from decimal import Decimal

from synthyard_corpus.passage import Passage
from synthyard_synthesis.documents.content.verdict import SUPPORTS, Verdict
from synthyard_synthesis.documents.support.claims import ClaimChecker
from synthyard_synthesis.documents.support.lexicon import CURRENCY_SIGNS
from synthyard_synthesis.documents.support.sources import Source
from synthyard_synthesis.documents.support.values import check_value
from synthyard_synthesis.tables.columns import Column, ValueType
from synthyard_synthesis.tables.questions import as_statement
from synthyard_synthesis.tables.values import Typed, figures_in, read_value

_QUOTED = Verdict(support="quoted", score=1.0)
_ADDRESS = re.compile(r" <[^<>]+(?:@| at )[^<>]+>")
_ISO_MONTH = re.compile(r"(\d{4})-(0[1-9]|1[0-2])")


def check_cell(
    checker: ClaimChecker,
    column: Column,
    typed: Typed,
    passages: Sequence[Passage],
    *,
    by_model: bool,
) -> Verdict:
    """It may run a model, so it blocks."""
    value, sources = typed.value, [Source.of(passage) for passage in passages]
    if isinstance(value, bool):
        # As in a form's line "Furnished: no".
        lines = (read_value(p.quote.rpartition(":")[2], ValueType("boolean")) for p in passages)
        if Typed(value) in lines:
            return _QUOTED
        return check_value(checker, as_statement(column.question), value, sources)
    if isinstance(value, list):
        items = value
    else:
        items = [value if isinstance(value, str) else _spelling(value, typed.unit, passages)]
    verdicts = [
        _QUOTED
        if any(_is_cut_from(item, each.quote) for each in passages)
        else check_value(checker, column.question, _spelled(item), sources, by_model=by_model)
        for item in items
    ]
    return max(verdicts, key=lambda each: SUPPORTS.index(each.support))


def _is_cut_from(words: str, quote: str) -> bool:
    """A whole sentence, the opening of a long one, or a label's value, with no addresses."""
    quote = " ".join(_ADDRESS.sub("", quote).split())
    return (
        words[:-2] in quote
        if words.endswith(" …")
        else quote.endswith((f": {words}", f". {words}")) or quote == words
    )


def _spelling(number: float, unit: str | None, passages: Sequence[Passage]) -> str:
    """A passage's own, if one has this number in this unit."""
    for passage in passages:
        for figure in figures_in(passage.quote):
            if read_value(figure.text, ValueType("number"), passage.quote) == Typed(number, unit):
                return figure.text
    digits = f"{Decimal(str(number)).normalize():f}"
    return f"{unit}{digits}" if unit in CURRENCY_SIGNS else f"{digits} {unit or ''}".strip()


def _spelled(value: str) -> str:
    """The check would read 2024-03 as a range of years."""
    found = _ISO_MONTH.fullmatch(value)
    return f"{calendar.month_name[int(found[2])]} {found[1]}" if found else value
