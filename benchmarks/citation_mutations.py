"""True sentences with one thing changed. It shares no code with the check that it tests."""

from __future__ import annotations

import random
import re
from collections.abc import Callable

MONTHS = [
    *("January", "February", "March", "April", "May", "June", "July", "August"),
    *("September", "October", "November", "December"),
]
_NUMBER_WORDS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "twelve"]
_OTHER_NAMES = ["Lisbon", "Darwin", "Toyota", "Nairobi", "Alan Turing", "Norway", "Siemens"]
_HAN_NAMES = ["里斯本", "达尔文", "丰田", "内罗毕", "挪威", "西门子"]
_YEAR = re.compile(r"(?<![\d.,])(?:1\d|20)\d\d(?![\d]|[.,]\d)")
_NUMBER = re.compile(rf"\d+(?:[.,]\d+)*|\b(?:{'|'.join(_NUMBER_WORDS)})\b")
_MONTH = re.compile(rf"\b(?:{'|'.join(MONTHS)})\b")
_NAME = re.compile(r"\b[A-Z][a-z]{2,}(?: [A-Z][a-z]{2,})*\b")
# A foreign name in Chinese: parts joined by a middle dot.
_HAN_NAME = re.compile(r"(?<=[·•])[一-鿿]{2,3}")
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|has|have|had|can|could|will|would|should)\b")
_PAST = re.compile(r"\b[a-z]{3,}ed\b")
_GERMAN_VERB = re.compile(r"\b(?:ist|sind|war|waren|wurde|wurden|hat|haben|kann)\b")
_HAN_VERB = re.compile("(?<![但于或还就总])是|可以|能够")

# Given a sentence, its passage and chance, the changed sentence or None.
Mutation = Callable[[str, str, random.Random], str | None]


def _swap(sentence: str, found: re.Match[str], new: str) -> str:
    return sentence[: found.start()] + new + sentence[found.end() :]


def _are_alike(first: str, second: str) -> bool:
    """2,850 for 2850, or Spain for Spanish, would leave the sentence true."""
    first, second = first.replace(",", ""), second.replace(",", "")
    return first in second or second in first or (first.isalpha() and first[:3] == second[:3])


def _other(old: str, in_passage: list[str], made_up: str, chance: random.Random) -> str:
    """Half the time a value from the same passage, which a mere look-up would find."""
    others = [value for value in in_passage if not _are_alike(value, old)]
    return chance.choice(others) if others and chance.random() < 0.5 else made_up


def change_number(sentence: str, passage: str, chance: random.Random) -> str | None:
    if not (numbers := [n for n in _NUMBER.finditer(sentence) if not _YEAR.fullmatch(n[0])]):
        return None
    found = chance.choice(numbers)
    old = found[0]
    if old.isalpha():
        return _swap(sentence, found, chance.choice([w for w in _NUMBER_WORDS if w != old]))
    at = chance.choice([index for index, digit in enumerate(old) if digit.isdigit()])
    digit = chance.choice([d for d in "123456789" if int(d) != int(old[at])])
    others = [n for n in _NUMBER.findall(passage) if n[0].isdigit() and not _YEAR.fullmatch(n)]
    return _swap(sentence, found, _other(old, others, old[:at] + digit + old[at + 1 :], chance))


def change_date(sentence: str, passage: str, chance: random.Random) -> str | None:
    if not (dates := [*_YEAR.finditer(sentence), *_MONTH.finditer(sentence)]):
        return None
    found = chance.choice(dates)
    if found[0].isalpha():
        return _swap(sentence, found, chance.choice([m for m in MONTHS if m != found[0]]))
    year = str(int(found[0]) + chance.choice([-7, -2, -1, 1, 3, 10]))
    return _swap(sentence, found, _other(found[0], _YEAR.findall(passage), year, chance))


def change_name(sentence: str, passage: str, chance: random.Random) -> str | None:
    if found := _HAN_NAME.search(sentence):
        return _swap(sentence, found, chance.choice(_HAN_NAMES))
    in_passage = [n[0] for n in _NAME.finditer(passage) if _is_name(n, passage)]
    names = [n for n in _NAME.finditer(sentence) if n[0] in in_passage or _is_name(n, sentence)]
    if not names:
        return None
    found = chance.choice(names)
    strangers = [name for name in in_passage if not set(name.split()) & set(found[0].split())]
    made_up = chance.choice([name for name in _OTHER_NAMES if name not in passage])
    return _swap(sentence, found, _other(found[0], strangers, made_up, chance))


def _is_name(found: re.Match[str], text: str) -> bool:
    follows_a_word = bool(re.search(r"[a-z,] $", text[: found.start()]))
    return follows_a_word and found[0] not in MONTHS


def add_negation(sentence: str, passage: str, chance: random.Random) -> str | None:
    if found := _HAN_VERB.search(sentence):
        is_negated = sentence[: found.start()].endswith("不")
        return None if is_negated else _swap(sentence, found, f"不{found[0]}")
    is_german = re.search(r"\b(?:der|und|von|das|eine?)\b", passage) and " the " not in passage
    found = (_GERMAN_VERB if is_german else _AUXILIARY).search(sentence)
    if found and not sentence[found.end() :].startswith((" not", " no ", " never", " nicht", "'")):
        negation = "nicht" if found.re is _GERMAN_VERB else chance.choice(["not", "not", "never"])
        return _swap(sentence, found, f"{found[0]} {negation}")
    if not (found or is_german) and (found := _PAST.search(sentence)):
        return _swap(sentence, found, f"never {found[0]}")
    return None


MUTATIONS: dict[str, Mutation] = {
    "number": change_number,
    "date": change_date,
    "name": change_name,
    "negation": add_negation,
}
