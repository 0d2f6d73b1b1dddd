"""Questions such as "Which plan is the cheapest?", which a passage must settle in so many words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import regex

from synthyard_agents import Passage, terms_in
from synthyard_extractive.finds import Find, terms_of
from synthyard_extractive.verdict import Verdict

_MOST_PRICES = 8
_EXTREME = regex.compile(
    r"(?i)\W*(?:which|what|who)\b.*\b(?:is|are|was|were) (?:the )?"
    r"(?P<word>cheapest|(?:most|least) (?:expensive|costly)|(?<=the )\w+est(?=\W*$))"
)
_LOW = r"cheapest|least (?:expensive|costly)|most affordable|lowest[- ](?:price|cost)"
_HIGH = r"most (?:expensive|costly)|priciest|dearest|highest[- ](?:price|cost)"
_AMOUNT = r"(?P<amount>\d+(?:,\d{3})*(?:[.,]\d\d?)?)(?: ?(?P<scale>k|million|billion)\b)?"
_PRICE = regex.compile(
    rf"(?i)(?:[$€£¥₹]|\b(?:USD|EUR|GBP|(?:price|cost|rent|fee)s?:)) ?{_AMOUNT}"
    rf"|{_AMOUNT} ?(?:[€£]|(?:dollar|euro|pound)s?\b|USD|EUR|GBP)"
)
_SCALES = {"k": 1e3, "million": 1e6, "billion": 1e9}


def price_query(question: str) -> str | None:
    """What to search for, if it asks for the lowest or the highest price."""
    word = superlative_in(question)
    is_price = word and regex.fullmatch(f"{_LOW}|{_HIGH}", word)
    return regex.sub(f"(?i){word}", "price and cost", question) if is_price else None


def with_extreme(
    question: str, finds: Sequence[Find], verdict: Verdict, shown: Mapping[str, Passage]
) -> Verdict:
    """`verdict` is what the `finds` would get as answers to a plain question."""
    if not (word := superlative_in(question)):
        return verdict
    said = next((each for each in (_LOW, _HIGH) if regex.fullmatch(each, word)), word)
    subject = terms_in(question) - terms_in(f"{word} one")
    about = [f for f in finds if f in verdict.finds or not subject or subject & terms_of(f, shown)]
    stating = [
        fact_id
        for fact_id in dict.fromkeys(
            each for f in (*verdict.finds, *about) for each in f["fact_ids"]
        )
        if regex.search(rf"(?i)\b(?:{said})", shown[fact_id].quote)
    ]
    if set(stating) & set(verdict.answers[:1]) or (stating and said == word):
        return verdict
    if stating:
        holding = [f for f in about if stating[0] in f["fact_ids"]]
        return Verdict(holding or verdict.finds, stating[:1])
    doubt = f"No passage that was found says which is the {word}."
    if said != word and (prices := _by_price(about, shown, highest=said == _HIGH)):
        order = "highest" if said == _HIGH else "lowest"
        listed = [Find(fact_ids=[each], strength=1 - at / 20) for at, each in enumerate(prices)]
        return Verdict(listed, prices, [f"{doubt} These give prices, the {order} figure first."])
    return Verdict(verdict.finds, verdict.answers, [doubt] * bool(verdict.finds))


def superlative_in(question: str) -> str:
    found = _EXTREME.match(question)
    return str(found["word"]).lower() if found else ""


def _by_price(finds: Sequence[Find], shown: Mapping[str, Passage], *, highest: bool) -> list[str]:
    facts = (fact_id for find in finds for fact_id in find["fact_ids"])
    prices = {
        fact_id: float(regex.sub(r",(?=\d{3})", "", found["amount"]).replace(",", "."))
        * _SCALES.get((found["scale"] or "").lower(), 1)
        for fact_id in facts
        if (found := _PRICE.search(shown[fact_id].quote))
    }
    return sorted(prices, key=prices.__getitem__, reverse=highest)[:_MOST_PRICES]
