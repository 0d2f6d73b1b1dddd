"""Whether a sentence needs an earlier one to be understood."""

from __future__ import annotations

from typing import Literal

import regex

# "subject": it needs the sentence that names who is meant. "previous": the one just before it.
# "opening": the first of its passage.
Leaning = Literal["subject", "previous", "opening"]


def _openers(words: str, unspaced: str) -> regex.Pattern[str]:
    spaced = "|".join(word.replace("_", " ") for word in words.split())
    return regex.compile(rf"\W*(?:(?:{spaced})\b|{'|'.join(unspaced.split())})", regex.IGNORECASE)


_PRONOUN = _openers(
    """he she it its his her they their er sie sein seine ihr ihre él ella ellos su sus elle ils
    elles ele ela lui egli hij zij он она оно они его её их""",
    "他 她 它 其 彼",
)
_POINTING_BACK = _openers(
    """this these those that such there(?!_(?:is|are|was|were|has|have)) however but thus therefore
    hence consequently nevertheless nonetheless instead otherwise then conversely yet both
    the_latter the_former as_a_result in_contrast by_contrast for_example for_instance
    for_this_reason on_the_other_hand (?:\\w+_)?of_these
    dies diese dieser dieses jedoch daher deshalb dabei dadurch dann aber
    esto este esta estos estas sin_embargo pero ce cette ces cela cependant mais questo questa
    tuttavia isso deze dit это этот эта эти однако но поэтому""",
    "这 這 该 該 此 但 然而 因此 これ この その しかし",
)
# These look like pointers, but point at nothing or at the document itself.
_SELF_CONTAINED = regex.compile(
    r"\W*(?:it (?:is|was|has been) (?:\w+ ){1,3}(?:that|to)\b"
    r"|this (?:paper|study|work|review|article|report|chapter|guide|document|proposal"
    r"|(?-i:[A-Z]{2,}))\b)",
    regex.IGNORECASE,
)
_PRONOUN_AFTER_PHRASE = regex.compile(r"[^,.]{2,40}, (?:he|she|his|her|it|they)\b")
# It gives a name to a thing that its passage began by describing.
_ONLY_NAMES = regex.compile(
    r"(?:[^,.]{2,40}, t|T)he \p{Ll}+ (?:is|was|became) (?:\w+ )?(?:known as|called|referred to as) "
)


def leaning(sentence: str) -> Leaning | None:
    """Which earlier sentence it needs, if any: "subject", "previous" or "opening"."""
    if _SELF_CONTAINED.match(sentence):
        return None
    if _ONLY_NAMES.match(sentence):
        return "opening"
    if _POINTING_BACK.match(sentence):
        return "previous"
    if _PRONOUN.match(sentence) or _PRONOUN_AFTER_PHRASE.match(sentence):
        return "subject"
    return None
