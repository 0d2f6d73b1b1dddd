"""Judging a count or a list, which is whole only if a passage states it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from synthyard_agents import Passage, Tally, terms_in
from synthyard_extractive.explorer import Explorer
from synthyard_extractive.finds import Find, coverage, terms_of
from synthyard_extractive.forms import gives_figure, is_survey
from synthyard_extractive.question import Question
from synthyard_extractive.scoring import by_match
from synthyard_extractive.verdict import Verdict

# With this share of the condition's words, a passage is about one of the things that are counted.
_MATCHING_SHARE = 0.85
_SEVERAL_ROWS = 3
_LEAST_ITEM_STRENGTH = 0.4


def tallied(
    explorer: Explorer, question: Question, tally: Tally, finds: Sequence[Find], verdict: Verdict
) -> Verdict:
    """`verdict` is what the `finds` would get as answers to a plain question."""
    shown = explorer.shown
    # A contract seldom calls itself one, so the noun that is counted may be missing.
    condition = {t: w for t, w in question.weights.items() if t not in terms_in(tally.noun)}
    condition = condition or dict(question.weights)

    def meets(terms: frozenset[str]) -> bool:
        return coverage(condition, terms) >= _MATCHING_SHARE * sum(condition.values())

    matching = [find for find in finds if meets(terms_of(find, shown))]
    facts = [shown[fact_id] for find in matching for fact_id in find["fact_ids"]]
    is_spread = len({fact.title for fact in facts}) > 1
    is_spread |= sum(meets(terms_in(fact.quote)) for fact in facts) >= _SEVERAL_ROWS
    best = verdict.answers or [by_match(question, find, shown)[0] for find in verdict.finds[:1]]
    stating = [fact_id for fact_id in best if tally.is_stated_by(shown[fact_id].quote)]
    if stating and (tally.wants_count or not is_spread):
        return Verdict(verdict.finds, list(dict.fromkeys([*stating, *best])), verdict.doubts)
    if not tally.spans_documents and (tally.wants_count or not is_spread):
        return verdict
    has_figure = any(gives_figure(question.text, shown[fact_id].quote) for fact_id in best)
    if tally.wants_count and has_figure and not is_spread and not verdict.doubts:
        return verdict
    if is_survey(question.text) and not tally.spans_documents:
        return verdict
    if is_spread or (matching and not tally.wants_count):
        verdict = Verdict([_as_item(question, find, shown) for find in matching])
    return Verdict(
        verdict.finds, doubts=[not_counted(explorer, tally, finds)] * bool(verdict.finds)
    )


def _as_item(question: Question, find: Find, shown: Mapping[str, Passage]) -> Find:
    """The line "Status: Rejected" is a likelier item than a long sentence with that word."""
    terms = terms_in(shown[by_match(question, find, shown)[0]].quote)
    density = len(terms & question.weights.keys()) / max(len(terms), 1)
    return {**find, "focus": "one sentence", "strength": _LEAST_ITEM_STRENGTH + density}


def not_counted(explorer: Explorer, tally: Tally, finds: Sequence[Find]) -> str:
    read = len({explorer.shown[find["fact_ids"][0]].document_id for find in finds})
    corpus = explorer.context.corpus
    total = max(corpus.snapshot.documents if corpus else 0, read)
    return (
        f"No passage that was found states the {'count' if tally.wants_count else 'full list'}. "
        f"Only the best passages of {read} of {total} documents were looked at."
    )
