"""The sentences that could be quoted, each with its worth and the context that it needs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress, pairwise

from synthyard_agents import Passage, leaning, terms_in
from synthyard_extractive.finds import Find, coverage, section_of
from synthyard_extractive.forms import asks_for_figure
from synthyard_extractive.prose import announces, count_words, readability
from synthyard_extractive.question import Question

# A sentence of a relevant passage is worth this much even with no word of the question.
_UNMATCHED_MERIT = 0.3
_OPENING_MERIT = 0.2
_BRIDGE_MERIT = _LIKELIEST_MERIT = 0.5
_FIGURE_MERIT = 0.25
# A word that led to a passage holds for all of it, and so says little about any one sentence.
_GIVEN_WORD_FACTOR = 0.3
_DANGLING_FACTOR = 0.4
# With this share of the best match in its find, a sentence is among the best.
_GOOD_MATCH = 0.8
# With this share of the question in its title and heading, all of a find is on the question.
_HEADING_SHARE = 0.5


@dataclass(frozen=True, eq=False)
class Candidate:
    fact_id: str
    passage: Passage
    find: Find
    # The rank of its find, and its place there.
    place: tuple[int, int]
    worth: float
    terms: frozenset[str]
    words: int
    # The sentences without which it can't be understood, in order.
    needs: tuple[Candidate, ...]
    # Whether it is an item of the list, or the example, that the last of `needs` announces.
    is_announced: bool


def candidates_of(
    question: Question, finds: Sequence[Find], shown: Mapping[str, Passage]
) -> list[Candidate]:
    """`finds` are in order, the strongest first."""
    bridges = {find.get("via"): find["strength"] for find in reversed(finds)}
    candidates: list[Candidate] = []
    for rank, find in enumerate(finds):
        merits = zip(find["fact_ids"], _merits(question, find, shown), strict=True)
        earlier: list[Candidate] = []
        for fact_id, merit in merits:
            quote = shown[fact_id].quote
            lead_in = _lead_in(shown[fact_id], earlier)
            needs = (*lead_in.needs, lead_in) if lead_in else _context(quote, earlier)
            merit += _BRIDGE_MERIT * bridges.get(fact_id, 0.0)
            merit += _LIKELIEST_MERIT * (fact_id == find.get("likeliest"))
            if find.get("focus") != "one sentence":
                merit *= readability(quote) * (_DANGLING_FACTOR if needs is None else 1)
            candidate = Candidate(
                fact_id=fact_id,
                passage=shown[fact_id],
                find=find,
                place=(rank, len(earlier)),
                worth=find["strength"] * merit,
                terms=terms_in(quote),
                words=count_words(quote),
                needs=needs or (),
                is_announced=lead_in is not None,
            )
            earlier.append(candidate)
        candidates += earlier
    return candidates


def _merits(question: Question, find: Find, shown: Mapping[str, Passage]) -> Iterator[float]:
    """How each sentence compares with the others of its find."""
    passages = [shown[fact_id] for fact_id in find["fact_ids"]]
    via = find.get("via")
    given = terms_in(passages[0].title) | terms_in(shown[via].quote if via else "")
    weights = {
        term: weight * (_GIVEN_WORD_FACTOR if term in given else 1)
        for term, weight in question.weights.items()
    }
    matches = [coverage(weights, terms_in(passage.quote)) for passage in passages]
    wanted = _wanted(question, find, passages, matches)
    for index, (passage, match) in enumerate(zip(passages, matches, strict=True)):
        own_terms = terms_in(passage.quote).difference(weights)
        gives_figure = asks_for_figure(question.text) and any(t[0].isdigit() for t in own_terms)
        # "RFC: 822" only repeats a question about RFC 822.
        is_echo = bool(terms_in(passage.quote)) and not own_terms and ": " in passage.quote
        yield (wanted[index] and not is_echo) * (
            _UNMATCHED_MERIT
            + (1 - _UNMATCHED_MERIT) * match / (max(matches) or 1)
            + _OPENING_MERIT * (index == 0)
            + _FIGURE_MERIT * gives_figure
        )


def _wanted(
    question: Question, find: Find, passages: Sequence[Passage], matches: Sequence[float]
) -> list[bool]:
    """A find may run over several paragraphs, of which only some are on the question."""
    is_best = [match >= _GOOD_MATCH * max(matches) for match in matches]
    if find.get("focus") == "one sentence":
        return [index == matches.index(max(matches)) for index in range(len(matches))]
    if find.get("focus") == "sentence":
        return is_best if any(matches) else [index == 0 for index in range(len(matches))]
    first = passages[0]
    labels = terms_in(first.title) | terms_in(section_of(first))
    if "focus" not in find or coverage(question.weights, labels) >= _HEADING_SHARE:
        return [True] * len(passages)
    breaks = ((b.start or 0) - (a.end or 0) > 1 for a, b in pairwise(passages))
    paragraphs = list(accumulate(breaks, initial=0))
    on_question = set(compress(paragraphs, is_best))
    return [paragraph in on_question for paragraph in paragraphs]


def _lead_in(passage: Passage, earlier: Sequence[Candidate]) -> Candidate | None:
    """The sentence that ends in a colon and announces this one."""
    for each in () if announces(passage.quote) else reversed(earlier):
        if announces(each.passage.quote):
            is_named = (passage.context or "").split() == each.passage.quote.split()
            return each if is_named or each is earlier[-1] else None
    return None


def _context(sentence: str, earlier: Sequence[Candidate]) -> tuple[Candidate, ...] | None:
    """None when the sentence leans on something that was not found."""
    kind = leaning(sentence)
    if kind is None:
        return ()
    if kind == "opening":
        return (*earlier[0].needs, earlier[0]) if earlier else ()
    if kind == "subject":
        earlier = [each for each in earlier if leaning(each.passage.quote) != "subject"]
    return (*earlier[-1].needs, earlier[-1]) if earlier else None
