"""The verdict on one claim."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from synthyard.documents.model import Verdict
from synthyard.documents.support.quotations import quotation_spans
from synthyard.text.tokens import search_terms


class Source(NamedTuple):
    text: str
    # The title and section of its document, which say what "he" or "the company" is.
    context: str = ""


def check_claim(claim: str, sources: Sequence[Source], threshold: float) -> Verdict:
    if not sources:
        return Verdict(support="uncited", score=0.0, problems=("it cites nothing",))
    if any(claim in source.text for source in sources):
        return Verdict(support="quoted", score=1.0)
    for start, end in quotation_spans(claim):
        if not any(claim[start:end].strip(".,") in source.text for source in sources):
            problem = f"the quotation “{claim[start:end]}” is not in the source"
            return Verdict(support="unsupported", score=0.0, problems=(problem,))
    terms = set(search_terms(claim))
    known = {term for source in sources for term in search_terms(" ".join(source))}
    score = len(terms & known) / max(len(terms), 1)
    if score >= threshold:
        return Verdict(support="supported", score=score)
    return Verdict(support="unsupported", score=score, problems=("the source doesn't say this",))
