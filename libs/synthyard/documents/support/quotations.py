"""Text in quotation marks."""

from __future__ import annotations

import re

# A straight mark opens only before a word and closes only after one, unlike that of 5" disks.
_QUOTATION = re.compile(
    r'(?<![0-9A-Za-z])"(?=\S)([^"]{1,2000})"'
    r"|“([^“”]{1,2000})[”\"]|„([^„“”]{1,2000})[“”\"]|«([^«»]{1,2000})»|»(?=\S)([^«»]{1,2000})«"
    r"|「([^「」]{1,2000})」|『([^『』]{1,2000})』"
    r"|(?<![\w.,!?)])['‘‚](?=[^\W\d])((?:[^'‘’]|(?<=\w)['’](?=\w)){1,2000})(?<=\S)['’‘](?!\w)"
)
_ANY_MARK = re.compile("[\"“„«»「『'‘‚]")


def quotation_spans(text: str) -> list[tuple[int, int]]:
    """Where each quotation is, without its marks."""
    if not _ANY_MARK.search(text):
        return []
    return [found.span(found.lastindex or 0) for found in _QUOTATION.finditer(text)]
