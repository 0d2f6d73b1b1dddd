"""Writing passages into a draft so that the citation check finds each of them `quoted`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

from synthyard_base.text.sentences import split_sentences
from synthyard_synthesis.documents.exports.markdown import escape
from synthyard_synthesis.documents.parsing import parse_blocks
from synthyard_synthesis.documents.support.quotations import quotation_spans

if TYPE_CHECKING:
    from synthyard_corpus.passage import Passage

# A line that opens an indented block, or a second prompt of an interpreter.
_CODE = re.compile(r"[:{(\[]\n(?: {2,}|\t)[^\s*-]|\n>>> ")
# Nothing can be escaped in a code block, so a fence or a citation mark rules one out.
_MARKUP = re.compile(r"```|[\[【［] ?\^?[fF]\d")


@lru_cache(maxsize=1024)
def escape_markdown(text: str) -> str:
    """One line of Markdown that reads as exactly this text, with no markup or citation in it."""
    return escape(text)


def quoted_paragraphs(fact_ids: Iterable[str], shown: Mapping[str, Passage]) -> list[str]:
    """The facts with their citations, as one paragraph.

    A new one starts where two sentences would otherwise be read, and checked, as one.
    Several lines of code keep their layout, in a code block.
    """
    paragraphs: list[str] = []
    last = ""
    for fact_id in fact_ids:
        quote = shown[fact_id].quote
        if _CODE.search(quote) and not _MARKUP.search(quote):
            paragraphs.append(f"```\n{quote} [{fact_id}]\n```")
            last = ""
            continue
        cited = f"{escape_markdown(quote)} [{fact_id}]"
        if last and _stay_apart(last, quote):
            paragraphs[-1] += f" {cited}"
        else:
            paragraphs.append(cited)
        last = quote
    return paragraphs


def neighbours_among(fact_ids: Iterable[str], shown: Mapping[str, Passage]) -> list[list[str]]:
    """The facts in runs that each stand together in their document, and so can be one quote."""
    runs: list[list[str]] = []
    for fact_id in fact_ids:
        if not (runs and shown[fact_id].follows(shown[runs[-1][-1]])):
            runs.append([])
        runs[-1].append(fact_id)
    return runs


def cited_fact_ids(markdown: str) -> list[str]:
    """The ids that a draft or a finding cites, in its order."""
    pieces = (piece for block in parse_blocks(markdown) for piece in block.pieces)
    return [fact_id for piece in pieces for fact_id in piece.fact_ids]


@lru_cache(maxsize=1024)
def _stay_apart(first: str, second: str) -> bool:
    joined, seam = f"{first} {second}", len(first)
    is_in_quotation = any(start <= seam <= end for start, end in quotation_spans(joined))
    return not is_in_quotation and any(end == seam for _, end in split_sentences(joined))
