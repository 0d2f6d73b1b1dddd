"""Whether a sentence reads well once it is taken from its place."""

from __future__ import annotations

import regex

from synthyard_agents import leaning

_GOING_ON = regex.compile(
    r"(?i)\W*(?:(?:further(?:more)?|moreover|additionally|in addition|also|similarly|likewise"
    r"|finally|and)\b|另外|而且|また)"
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
