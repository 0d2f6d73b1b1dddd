"""Counting by a condition that no field gives, by filling a table's cell for every document."""

from __future__ import annotations

import operator
from collections import Counter
from typing import TYPE_CHECKING

import regex

from synthyard_agents.names import terms_in
from synthyard_agents.tables.finder import CellFinder
from synthyard_agents.whole_corpus.census import Census, Request
from synthyard_agents.whole_corpus.conditions import OPERATORS
from synthyard_agents.whole_corpus.listing import joined, kinds_of, out_of
from synthyard_base.errors import InputError
from synthyard_synthesis.tables.columns import Column, ValueType

if TYPE_CHECKING:
    from synthyard_agents.tables.answers import Found
    from synthyard_base.settings import Settings
    from synthyard_corpus.search.view import CorpusView

# A cell takes up to a second, and unlike a table's, this work is not kept step by step.
MOST_READ = 300
_COMPARE = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_THRESHOLD = regex.compile(
    r"(?:(?:that |which )?have|with|charge|where) (?:an? |the )?(?P<what>[\w -]+?) (?:of |is )?"
    rf"(?P<word>{'|'.join(word for word, sign in OPERATORS.items() if sign in _COMPARE)})"
    r" [$€£]?(?P<amount>\d+(?:,\d{3})*(?:\.\d+)?)"
)
# As in "How many documents are needed for a visa?", which is not about the corpus.
_OF_A_RULE = regex.compile(r"(?i)\b(?:needed|required|must|should|can|may|shall|I|we|you)\b")
_SINGULAR = {"are": "Is", "were": "Was", "do": "Does", "did": "Did", "can": "Can", "will": "Will"}
_STATING_FACTS = 5
_MAY_ERR = "Every document was read, by small models that can misread one, so this is an estimate."


def needs_reading(request: Request, view: CorpusView) -> bool:
    """Whether it asks something of each document, and no passage states the answer. It blocks."""
    tally, rest = request.tally, request.conditions.rest
    if request.mention or not tally.noun or (tally.wants_count and not tally.spans_documents):
        return False
    if rest:
        is_generic = terms_in(tally.noun) <= terms_in("document file")
        asks_each = request.counts_documents and not (is_generic and _OF_A_RULE.search(rest))
    else:
        # "List all tenants", of documents of one kind that mostly have one.
        having = view.documents_with(tally.noun) if kinds_of(request.documents) else ()
        asks_each = tally.spans_documents and len(having) > max(len(request.documents) / 2, 2)
    if not asks_each:
        return False
    hits = view.search_facts(f"{tally.noun} {tally.condition}", limit=_STATING_FACTS).items
    quotes = (hit.passage.quote for hit in hits)
    return not any(tally.is_stated_by(q) and terms_in(rest) <= terms_in(q) for q in quotes)


def census_by_reading(request: Request, view: CorpusView, settings: Settings) -> Census | None:
    """None if the documents are too many, or the small models can't be used or can't tell."""
    try:
        documents = request.conditions.select(view)
    except InputError:
        return None
    if len(documents) > MOST_READ:
        return None
    finder, column = CellFinder(settings), _column(request)
    cells: dict[str, Found] = {}
    for each in documents:
        found = finder.find(view, each.document_id, [column])[column.name]
        if finder.notice:
            return None
        cells |= {each.document_id: found} if found else {}
    if not cells:
        return None
    census = Census(
        [],
        f"each of the {len(documents):,} documents was asked “{column.question}” by small models",
        evidence={document_id: found.passages for document_id, found in cells.items()},
        values={document_id: found.text for document_id, found in cells.items()},
    )
    if request.conditions.rest:
        verdicts = {name: _meets(found, request.conditions.rest) for name, found in cells.items()}
        # The best passages, quoted, say more than a list that is mostly unclear.
        if 2 * list(verdicts.values()).count(None) > len(verdicts):
            return None
        _count(census, request, column, verdicts, len(documents))
    else:
        verdicts = dict.fromkeys(cells, True)
        different = len({found.text.casefold() for found in cells.values()})
        census.statements.append(
            f"{out_of(len(cells), len(documents))} give "
            f"{column.question}, with {different:,} different answers."
        )
    census.statements.append(_MAY_ERR)
    # Those that are unclear follow the others, so that the reader can settle them.
    for verdict in (True, None):
        census.members += [e for e in documents if verdicts.get(e.document_id, False) is verdict]
    if request.conditions.wordings:
        census.statements.append(
            f"Only those were read that {joined(request.conditions.wordings)}."
        )
    return census


def _count(
    census: Census, request: Request, column: Column, verdicts: dict[str, bool | None], total: int
) -> None:
    counts, asked = Counter(verdicts.values()), _yes_or_no(request)
    census.statements += [
        f"The answer to “{asked.rstrip('?')}” seems to be yes for {out_of(counts[True], total)}.",
        f"It seems to be no for {counts[False]:,}, "
        f"and no answer was found in {total - len(verdicts):,}.",
    ]
    if column.type == ValueType("boolean"):
        census.values = {}
    census.values |= {name: "unclear" for name, verdict in verdicts.items() if verdict is None}
    if counts[None]:
        census.partial_reasons.append(
            f"{out_of(counts[None], total)} may count too, as listed under “unclear”."
        )


def _column(request: Request) -> Column:
    rest = request.conditions.rest
    if threshold := _THRESHOLD.fullmatch(rest):
        return Column("value", f"the {threshold['what']}", ValueType("number"))
    if rest:
        return Column("value", _yes_or_no(request), ValueType("boolean"))
    return Column("value", f"the {_one(request.tally.noun)}")


def _meets(found: Found, condition: str) -> bool | None:
    if isinstance(found.value, bool):
        return found.value
    threshold = _THRESHOLD.fullmatch(condition)
    if threshold and isinstance(found.value, int | float):
        compare = _COMPARE[OPERATORS[threshold["word"]]]
        return bool(compare(found.value, float(threshold["amount"].replace(",", ""))))
    return None


def _yes_or_no(request: Request) -> str:
    """ "Does the lease allow pets?" for "How many leases allow pets?"."""
    condition = regex.sub(
        r"^(?:are there )?(?:that |which )?| are there$", "", request.conditions.rest
    )
    first, _, rest = condition.partition(" ")
    subject = f"the {_one(request.tally.noun)}"
    if first in _SINGULAR:
        return f"{_SINGULAR[first]} {subject} {rest}?"
    if first in ("with", "without"):
        return f"Does {subject} have {'no ' * (first == 'without')}{rest}?"
    is_state = not rest or first.endswith("ing") or (not terms_in(first) and first != "have")
    if first.endswith("ed") and rest and first != "need":
        return f"Is it true that {subject} {condition}?"
    return f"{'Is' if is_state else 'Does'} {subject} {condition}?"


def _one(noun: str) -> str:
    return str(regex.sub(r"(?<=[^s])s$", "", regex.sub(r"ies$", "y", noun)))
