"""A claim that credits a document with what its passage says of another, or of an old draft."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from synthyard_synthesis.documents.support.lexicon import MONTHS
from synthyard_synthesis.documents.support.sources import Source

# Such as "RFC 9110", "Apollo 13" and "Regulation 2016/679".
_NUMBERED = re.compile(r"\b([A-Z][A-Za-z]+)[ -](\d+(?:[./]\d+)*)\b")
# The document is then only named as the one that tells of it.
_ONLY_TELLS = re.compile(
    r"(?:\b(?:[Aa]ccording to|In|[Pp]er) $)|^ (?:\w+ )?(?:sa(?:ys|id)|(?:not|stat|observ|argu"
    r"|describ|acknowledg)e[sd]|(?:explain|mention|report|recall|point)(?:s|ed))\b"
)
_OF_A_DRAFT = re.compile(
    r"(?:In )?(?:An? |The )?((?:previous|earlier|early|original|initial|prior|older)"
    r" (?:version|draft|edition)s?)\b",
    re.IGNORECASE,
)
_LOOKS_BACK = re.compile(
    r"\b(?:previous|earl[iy]|original|initial|prior|old|former|first|once|version|draft|edition"
    r"|used to)",
    re.IGNORECASE,
)


def attribution_problems(claim: str, sources: Sequence[Source]) -> Iterator[str]:
    drafts = [_OF_A_DRAFT.match(source.text) for source in sources]
    if drafts[0] and all(drafts) and not _LOOKS_BACK.search(claim):
        yield f"the source says this only of the {drafts[0][1].lower()}"
    yield from _of_another_number(claim, sources)


def _of_another_number(claim: str, sources: Sequence[Source]) -> Iterator[str]:
    """The title has the claim's number, so the rules for figures find nothing wrong."""
    text = " ".join(f"{source.context} {source.text}" for source in sources)
    in_text, in_claim = _NUMBERED.findall(text), _NUMBERED.findall(claim)
    in_labels = _NUMBERED.findall(" | ".join(label for each in sources for label in each.labels))
    for found in _NUMBERED.finditer(claim):
        kind, name = found[1], found.groups()
        if name in in_text or name not in in_labels or kind.lower() in MONTHS:
            continue
        others = [each for each in in_text if each[0] == kind]
        speaks_of_itself = re.search(rf"(?i)\b(?:this (?:{kind}|proposal|document)|we|our)\b", text)
        only_tells = any(map(_ONLY_TELLS.search, (claim[: found.start()], claim[found.end() :])))
        if others and not (speaks_of_itself or only_tells or {*others} & {*in_claim}):
            yield f"the source seems to say this of {' '.join(others[0])}, not {found[0]}"
