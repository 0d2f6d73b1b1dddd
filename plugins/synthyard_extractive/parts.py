"""Dividing a question into the parts that each need an answer. The patterns are English."""

from __future__ import annotations

from typing import NamedTuple

import regex

from synthyard_agents import EarlierTurn, split_sentences, stand_alone, terms_in
from synthyard_extractive.forms import in_document_words

_MOST_PARTS = 6
_LONGEST_SIDE_WORDS = 9
_QUESTION_MARKS = ("?", "？", "؟")
_WH = r"(?:who|whom|what|when|where|why|how|which)"
_AUXILIARY = r"(?:is|are|was|were|do|does|did|can|could|will|would|should|has|have|must)"
_REQUEST = r"(?:compare|contrast|list|explain|describe|summari[sz]e|name|tell|give|find)"
_ASKS = regex.compile(rf"(?i)\W*(?:\w+ )?(?:{_WH}|{_AUXILIARY}|{_REQUEST})\b")
_IS_REQUEST = regex.compile(rf"(?i)\W*(?:also,? |then |please )?(?:{_REQUEST}|{_WH})\b")
_NEXT_QUESTION = regex.compile(
    rf"(?:[,;]? and(?: also)?|;) (?=(?:(?:in|by|for|to|at|on) )?{_WH}\s)"
    rf"|(?:, and|;) (?={_AUXILIARY} (?!\w+ed\b)|{_REQUEST}\b)"
    rf"| and (?={_AUXILIARY} (?:it|they|there|I|we|you|he|she)\b)"
    rf"|, (?=(?:how|why|what|{_WH} {_AUXILIARY} (?:it|they|he|she))\b(?=.*, and {_WH}\b))"
)
_WHAT_IS = r"[Ww]hat (?:is|are|was|were) the"
_TWO_PROPERTIES = regex.compile(
    rf"{_WHAT_IS} (?P<asked>\w+(?: \w+)?) and (?:the )?(?P<asked>\w+(?: \w+)?)"
    r" (?P<owner>of (?:the )?\p{Lu}[^?]*)\??"
)
_PAIR = r"(?P<sides>.+? (?:and|or|with|to|vs\.?|versus) .+?)"
_ASPECT = r"(?:,? (?:in terms of|with respect to|regarding|on|for|in|as) (?P<aspect>.+))?"
_COMPARISONS = tuple(
    regex.compile(rf"(?i){pattern}[?.!\s]*")
    for pattern in (
        rf"(?:please )?(?:compare(?: and contrast)?|contrast) {_PAIR}{_ASPECT}",
        rf".*?\b(?:differences?|similarities|comparison)(?: in (?P<aspect>.+?))? between {_PAIR}"
        + _ASPECT,
        rf"how (?:do|did|does) {_PAIR} (?:differ|compare){_ASPECT}",
        r"how (?:do|does|did|is|are) (?P<sides>.+?) (?:differ(?:ent)?|compared?) (?:from|to|with) "
        rf"(?P<sides>.+?){_ASPECT}",
        r"(?:which|who|what)\b(?P<quality>[^,:]+)[,:] (?P<sides>.+? or .+?)",
        r"(?:is|are|was|were|does|do|did) (?P<sides>.+?) "
        r"(?P<quality>(?:(?:cost|have|use|pay) )?(?:more|less|fewer) ?\w*|\w+er)"
        r" than (?P<sides>.+?)",
        r"what (?:is|are|was|were) (?P<sides>the (?:\w+ ){1,3}of (?-i:(?:\p{Lu}\w*,? )+and"
        r"(?: \p{Lu}\w*)+))",
        rf"{_AUXILIARY} (?P<sides>.+? and .+?) both (?P<quality>.+)",
        rf"(?P<sides>.+? (?:vs\.?|versus) .+?)(?:: (?P<aspect>.+)|{_ASPECT})",
    )
)
_SIDE_SEPARATORS = (r",? (?:vs\.?|versus|or) |, ", r",? and |, ", r" with ", r" to ")
# "the cycle life of LFP", but not "Bank of America".
_ASPECT_OF_SIDE = regex.compile(r"(.*\b\p{Ll}+ (?:of|for|in|at)) (.+)")
_STAND_IN = regex.compile(r"^(?:that|those) (?:of|for|in|at) ")


class Part(NamedTuple):
    """Something that a question asks for."""

    # As a gap names it.
    text: str
    # The same, made to stand alone: what is searched for, and what passages are judged against.
    query: str
    # For a side of a comparison, the thing that it stands for.
    side: str = ""
    # What the sides are compared on, if the question names it.
    aspect: str = ""


def parts_of(question: str) -> list[Part]:
    """At least one. A question that can't be divided is its own only part."""
    parts: list[Part] = []
    asked = _questions_in(line := " ".join(question.split())) or [line]
    preamble = line[: max(line.find(asked[0][:-1]), 0)]
    for text in asked:
        is_first = text is asked[0] and not preamble
        query = stand_alone(text, [] if is_first else [EarlierTurn(question=preamble or asked[0])])
        parts += _sides(text) or _properties(text) or [Part(text, in_document_words(query))]
    parts = list(dict.fromkeys(parts))
    if len(parts) > _MOST_PARTS:
        rest = " ".join(part.text for part in parts[_MOST_PARTS - 1 :])
        parts[_MOST_PARTS - 1 :] = [Part(rest, rest)]
    return parts if len(parts) > 1 else [Part(question, in_document_words(question))]


def _questions_in(text: str) -> list[str]:
    sentences = [text[start:end] for start, end in split_sentences(text)]
    asked = [s for s in sentences if s.endswith(_QUESTION_MARKS) or _IS_REQUEST.match(s)]
    return [clause for each in asked for clause in _clauses(each) if terms_in(clause)]


def _clauses(sentence: str) -> list[str]:
    """ "When and where was it built?" stays whole, since "when" alone asks nothing."""
    clauses = _NEXT_QUESTION.split(sentence) if _ASKS.match(sentence) else [sentence]
    # In "the singer who left and who came back", the second "who" asks nothing either.
    is_relative = regex.search(r"\w+ \w+ \w+ (who|which) .* and \1 ", sentence)
    if len(clauses) == 1 or is_relative or not all(map(terms_in, clauses)):
        return [sentence]
    end = "?" if sentence.endswith("?") else ""
    return [f"{clause[0].upper()}{clause[1:].rstrip('?.')}{end}" for clause in clauses]


def _properties(text: str) -> list[Part]:
    """Two things that are asked about one name, as in "What are the size and the age of Etna?"."""
    found = _TWO_PROPERTIES.fullmatch(text)
    texts = (
        [f"What is the {each} {found['owner']}?" for each in found.captures("asked")]
        if found
        else []
    )
    return [Part(each, each) for each in texts]


def _sides(text: str) -> list[Part]:
    found = next(filter(None, (pattern.fullmatch(text) for pattern in _COMPARISONS)), None)
    if found is None:
        return []
    captured = found.capturesdict()
    sides = captured["sides"]
    aspect, quality = (" ".join(captured.get(name, ())) for name in ("aspect", "quality"))
    if len(sides) == 1:
        sides = next(
            (_split(each, sides[0]) for each in _SIDE_SEPARATORS if _separates(each, sides[0])), []
        )
    lead_in = ""
    if sides and (shared := _ASPECT_OF_SIDE.fullmatch(sides[0])):
        lead_in, sides[0] = shared[1], shared[2]
    sides = [_STAND_IN.sub("", side).removeprefix(f"{lead_in} ") for side in sides]
    if not all(terms_in(side) and len(side.split()) <= _LONGEST_SIDE_WORDS for side in sides):
        return []
    texts = [f"{lead_in} {side}".strip() for side in sides]
    asked = " ".join(f"{aspect} {quality}".split())
    bare = "{}" if lead_in else "What is {}?"
    return [
        Part(text, f"{text} {asked}" if asked else bare.format(text), side, f"{lead_in}{aspect}")
        for text, side in zip(texts, sides, strict=True)
    ]


def _separates(separator: str, text: str) -> bool:
    """A comma alone doesn't: "Leland, North Carolina" is one side."""
    return any(found != ", " for found in regex.findall(separator, text))


def _split(separator: str, text: str) -> list[str]:
    return [side.strip() for side in regex.split(separator, text)]
