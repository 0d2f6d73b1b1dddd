"""What a column's English wording says of its answer. Other languages get no such hints."""

from __future__ import annotations

import re
from typing import Literal

from synthyard_synthesis.tables.columns import Column, Kind, ValueType

# A `clause` is a whole sentence, and the `gist` is what the document is about.
Expected = Literal[
    "yes_no",
    "money",
    "share",
    "duration",
    "count",
    "figure",
    "date",
    "name",
    "address",
    "clause",
    "gist",
    "anything",
]

_VERBS = "is|are|was|were|do|does|did|has|have|had|can|could|may|must|shall|should|will|would"
_YES_NO = re.compile(rf"(?:(?P<verb>{_VERBS})|whether|if) (?P<rest>.+?)\??$", re.IGNORECASE)
_ASKING = re.compile(r"\b(?:who|whom|whose|what|which|when|where|why|how)\b", re.IGNORECASE)
# The noun that a phrase is about comes before these: "the date of the rent review" is a date.
_AFTER_HEAD = re.compile(
    r" (?:of|for|in|on|at|to|by|per|that|which|who|when|if|before|after|from|under|with|the"
    rf"|as|within|against|during|each|between|we|they|you|{_VERBS})\b.*|[?.,(].*"
)
_PARTICIPLES = re.compile(
    r"(?: (?:\w+[^e]ed|paid|held|given|kept|due|payable|being|responsible))+$"
)
_NAME_OF_SOMEONE = re.compile(
    r"name of (?:the |each )?(?:\w+ )?(?:person|people|individual|party|company|firm|business)\b"
)
_WHAT_FOR = re.compile(rf"what (?:{_VERBS}) .* for\W*")
_NO_STREET = re.compile(r"\b(?:e-?mail|mail|web|ip|mac|url|wallet|memory|network) address")
_OPENING = re.compile(rf"^(?:what|which)(?:'s| (?:{_VERBS}))? ")
_NAME_OF = re.compile(r"\b(?:the )?(?:full )?name of |(?:['’]s)? (?:full )?name\b")
_LENGTH_OF_TIME = re.compile(
    r"length of (?:the )?(?:lease|tenancy|term|contract|agreement|stay|notice|follow)"
    r"|(?:lease|tenancy|term|contract) length|\bin (?:hours|days|weeks|months|years)\W*$"
    r"|^(?:the )?(?:time|days|weeks|months) (?:allowed|given|needed|required|taken)\b"
)
_BY_OPENING: dict[Expected, re.Pattern[str]] = {
    "duration": re.compile(
        r"(?:for )?how (?:long|soon|quickly|far (?:ahead|in advance)|much (?:notice|time)"
        r"|many (?:second|minute|hour|day|week|month|year)s)\b"
    ),
    "count": re.compile(r"how many\b|(?:what is )?(?:the )?(?:\w+ )?number of\b"),
    "share": re.compile(r"(?:what|which) (?:percent|percentage)\b"),
    "figure": re.compile(r"by how much\b|how (?:large|big|high|old|tall|wide|deep|heavy) "),
    "money": re.compile(
        r"how much\b|what (?:(?:does|do|will|must) )?(?:the|an?|it) (?:\w+ ){0,3}?"
        r"(?:owe|pay|cost|charge)s?\b"
    ),
    "date": re.compile(
        r"(?:by |until |since |from )?when\b|(?:in|on|by|from) wh(?:at|ich) (?:year|date|day)\b"
        r"|(?:the )?(?:(?:first|last|final) day\b|day (?:the|on which|when) )"
    ),
    "name": re.compile(
        r"who(?:m|se)?\b|wh(?:at|ich) (?:company|firm|organi[sz]ation|institution|person)\b(?!['’])"
    ),
    "gist": re.compile(
        r"what (?:is |does )?(?:it|(?:the|this) \w+) (?:is )?"
        r"(?:about|(?:propose|describe|cover|argue|introduce|do)e?s?)\W*$"
    ),
    "clause": re.compile(
        rf"why\b|how (?:{_VERBS}|the|it)\b|what .*\b(?:says? (?:about|on)|happens)\b"
    ),
}
_RULED_ON = "pet animal smoking subletting parking utilities"
_NOUNS: dict[Expected, str] = {
    "money": "rent deposit fee price cost amount salary pay wage charge premium revenue budget "
    "penalty fine bonus sum deductible income profit payment",
    "share": "percentage percent",
    "duration": "duration period term notice",
    "date": "date deadline year",
    "count": "number count",
    "figure": "size length rate age area increase rise uplift escalation limit cap ceiling "
    "maximum minimum threshold",
    "name": "author tenant lessee renter landlord lessor owner seller supplier vendor buyer "
    "purchaser customer client employer employee manager supervisor guarantor funder sponsor "
    "person individual company firm organization organisation institution contractor consultant "
    "recipient grantee investigator researcher",
    "address": "address",
    "clause": "policy rule clause provision restriction conclusion finding recommendation "
    f"{_RULED_ON}",
    "gist": "summary topic gist proposal abstract overview",
}
_KIND_OF: dict[Expected, Kind] = {
    "yes_no": "boolean",
    "money": "number",
    "share": "number",
    "count": "number",
    "figure": "number",
    "date": "date",
}
_SUBJECT = re.compile(r"(?:(?:the|a|an|this|its|any) )?\S+", re.IGNORECASE)
_PREDICATE = re.compile(r" (?:\w+(?:ed|ble|ory)|paid|due|an?|in|on|for|free)\b")


def expected_by(column: Column) -> Expected:
    """The sort of answer that the column asks for."""
    kind, question = column.type and column.type.kind, column.question.lower()
    if kind == "boolean" or (kind in (None, "text") and _is_yes_or_no(question)):
        return "yes_no"
    if kind == "date":
        return "date"
    if _WHAT_FOR.fullmatch(question):
        return "anything"
    for expected, opening in _BY_OPENING.items():
        if opening.match(question):
            return expected
    if _LENGTH_OF_TIME.search(question):
        return "duration"
    if _NAME_OF_SOMEONE.search(question):
        return "name"
    phrase = _AFTER_HEAD.sub("", _OPENING.sub("", _NAME_OF.sub("", question)))
    head = _PARTICIPLES.sub("", phrase).rpartition(" ")[2]
    is_phrase = not (_ASKING.search(phrase) or _NO_STREET.search(phrase))
    for expected, nouns in _NOUNS.items():
        if is_phrase and {head, head.removesuffix("s")} & {*nouns.split()}:
            return expected
    return "figure" if kind == "number" else "anything"


def type_of(column: Column) -> ValueType:
    """The type that the user named, or else the one that the wording asks for."""
    is_counted = column.question.lower().startswith("how many")
    return column.type or ValueType(
        "number" if is_counted else _KIND_OF.get(expected_by(column), "text")
    )


def as_question(column: Column) -> str:
    """Small models need a whole question: "What is the rent?" for "the rent"."""
    text = column.question.rstrip(" .")
    if text.endswith(("?", "？", "؟")) or not text.isascii():
        return text
    if (found := _YES_NO.match(text)) and not found["verb"]:
        return f"Is it true that {found['rest']}?"
    if found or _ASKING.search(" ".join(text.split()[:2])):
        return f"{text[0].upper()}{text[1:]}?"
    if {text.lower(), text.lower().removesuffix("s")} & {*_RULED_ON.split()}:
        return f"What is the rule on {text}?"
    has_article = re.match(r"(?:the|an?|its|their|any) ", text, re.IGNORECASE)
    asking = "Who" if expected_by(column) == "name" and "name" not in text else "What"
    return f"{asking} is {'' if has_article else 'the '}{text}?"


def as_statement(question: str) -> str:
    """What a "yes" would mean: "pets are allowed" for "Are pets allowed?"."""
    if not (found := _YES_NO.match(question.strip())):
        return f"{question.strip().rstrip('?.')}."
    verb, rest = (found["verb"] or "").lower(), found["rest"]
    subject = _SUBJECT.match(rest)
    end = subject.end() if subject else 0
    if verb in ("is", "are", "was", "were") and not rest.lower().startswith(("there ", "it ")):
        predicate = _PREDICATE.search(rest, end)
        end = predicate.start() if predicate else max(rest.rfind(" "), end)
    words = " ".join(filter(None, [rest[:end], verb, rest[end:].strip()]))
    return f"{words[0].upper()}{words[1:]}."


def _is_yes_or_no(question: str) -> bool:
    """Not "Is it a flat or a house?", which asks for one of the two."""
    return bool(_YES_NO.match(question)) and " or " not in question.replace(" or not", "")
