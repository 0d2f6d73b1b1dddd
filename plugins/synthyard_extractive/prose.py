"""Whether a sentence reads well once it is taken from its place."""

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
    for_this_reason on_the_other_hand
    dies diese dieser dieses jedoch daher deshalb dabei dadurch dann aber
    esto este esta estos estas sin_embargo pero ce cette ces cela cependant mais questo questa
    tuttavia isso deze dit это этот эта эти однако но поэтому""",
    "这 這 该 該 此 但 然而 因此 これ この その しかし",
)
# These look like pointers, but point at nothing or at the document itself.
_SELF_CONTAINED = regex.compile(
    r"\W*(?:it (?:is|was|has been) (?:\w+ ){1,3}(?:that|to)\b"
    r"|this (?:paper|study|work|review|article|report|chapter|guide|document)\b)",
    regex.IGNORECASE,
)
_PRONOUN_AFTER_PHRASE = regex.compile(r"[^,.]{2,40}, (?:he|she|his|her|it|they)\b")
# It gives a name to a thing that its passage began by describing.
_ONLY_NAMES = regex.compile(
    r"(?:[^,.]{2,40}, t|T)he \p{Ll}+ (?:is|was|became) (?:\w+ )?(?:known as|called|referred to as) "
)
_GOING_ON = _openers(
    "further furthermore moreover additionally in_addition also similarly likewise finally and",
    "另外 而且 また",
)
_OWN_DOCUMENT = regex.compile(
    r"(?i)\b(?:this|these) \w+|^\W*the \w+ (?:is|was|has|had|were|will)\b|\b(?:I|he|she)\b"
)
_BROKEN_START = regex.compile(r"\p{Ll}+\b|[•◦▪‣)\],;:]")
_APPARATUS = regex.compile(
    r"\b(?:Fig(?:ure|s)?\.?|Table|Tab\.|Section|Eq(?:uation|n)?\.?) ?\(?S?\d|©|https?://|\bdoi:"
    r"|\{[%{]|\]\(|</\w+>|\b[Ss]ee (?:also )?\[\d"
)
_ENDS_AS_SENTENCE = regex.compile(r"[\p{Sentence_Terminal}…\p{Thai}\p{Lao}][\P{L}]{0,24}$")
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_SOUTHEAST_ASIAN = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# Where no spaces show the words, two ideographs or five letters count as one.
_WORD = regex.compile(
    rf"[{_UNSPACED}]{{1,2}}\p{{P}}*|[{_SOUTHEAST_ASIAN}]{{1,5}}|[^\s{_UNSPACED}{_SOUTHEAST_ASIAN}]+"
)
_LETTER = regex.compile(r"[\p{L}\p{M}]")


def count_words(text: str) -> int:
    return len(text.split() if text.isascii() else _WORD.findall(text))


def first_words(text: str, count: int) -> str:
    words = list(_WORD.finditer(text))
    return text if len(words) <= count else text[: words[count - 1].end()]


def shortened(text: str, words: int) -> str:
    opening = first_words(line := " ".join(text.split()), words)
    return line if opening == line else f"{opening}…"


def leaning(sentence: str) -> Leaning | None:
    if _SELF_CONTAINED.match(sentence):
        return None
    if _ONLY_NAMES.match(sentence):
        return "opening"
    if _POINTING_BACK.match(sentence):
        return "previous"
    if _PRONOUN.match(sentence) or _PRONOUN_AFTER_PHRASE.match(sentence):
        return "subject"
    return None


def announces(sentence: str) -> bool:
    return sentence.rstrip("*_ ").endswith((":", "："))


def is_vague(sentence: str) -> bool:
    """Whether a reader needs its document's title to know what it is about."""
    return bool(leaning(sentence) or _OWN_DOCUMENT.search(sentence)) or readability(sentence) < 1


def readability(sentence: str) -> float:
    """1 for a plain statement, and less for each mark of a fragment, a caption or a formula."""
    faults = (
        count_words(sentence) < 4,
        bool(_BROKEN_START.match(sentence)),
        bool(_GOING_ON.match(sentence)),
        not _ENDS_AS_SENTENCE.search(sentence),
        sentence.endswith(("?", "？", "؟")),
        bool(_APPARATUS.search(sentence)),
        len(_LETTER.findall(sentence)) < len(sentence) / 2,
    )
    return 0.6 ** sum(faults)
