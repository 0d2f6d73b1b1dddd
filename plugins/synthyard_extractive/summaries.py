"""The summary of a long report: the sentence of each section that best answers the question."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from synthyard.plugins import AgentContext
from synthyard_agents import (
    Finding,
    Passage,
    cited_fact_ids,
    count_words,
    escape_markdown,
    leaning,
    quoted_paragraphs,
    split_sentences,
    states_aim,
    terms_in,
)
from synthyard_extractive.finds import Weights, coverage
from synthyard_extractive.paragraphs import can_open
from synthyard_extractive.prose import is_vague
from synthyard_extractive.standing import is_set_aside

# A section opens with its best passage, which counts for more than having all of the question.
_OPENING_WORTH, _AIM_WORTH = 1.2, 1.5
_OPENING_FACTS, _SHORTEST_AIM = 8, 9
# One item may take this many equal shares of the words that are left.
_MOST_SHARES = 1.4


def summary_of(
    findings: Sequence[Finding], weights: Weights, context: AgentContext, max_words: int
) -> str:
    """If not all fit, the first sections have theirs."""
    items = []
    for done, finding in enumerate(findings):
        room = _MOST_SHARES * max_words / (len(findings) - done)
        for item in _items(finding, weights, context):
            if (words := count_words(item) + 1 + item.count(" [f")) <= min(room, max_words):
                items.append(item)
                max_words -= words
                break
    return "\n".join(items)


def _items(finding: Finding, weights: Weights, context: AgentContext) -> Iterator[str]:
    """Best first. The sentence leaves its section, and so takes along those that lean on it.

    It would leave its heading and its document's status behind, so neither may set it aside.
    """
    shown = context.facts
    fact_ids = [each for each in cited_fact_ids(finding.markdown) if each in shown]
    fact_ids = [each for each in fact_ids if shown[each].document_id]
    quotes = [shown[each].quote for each in fact_ids]

    def worth(at: int) -> float:
        is_aim = at < _OPENING_FACTS and states_aim(quotes[at])
        aim = _AIM_WORTH * (is_aim and count_words(quotes[at]) >= _SHORTEST_AIM)
        return aim + coverage(weights, terms_in(quotes[at])) + _OPENING_WORTH / (1 + at)

    for at in sorted(range(len(quotes)), key=worth, reverse=True):
        passage, label = shown[fact_ids[at]], f"{shown[fact_ids[at]].title.rstrip('.')}."
        is_titled = passage.title == finding.title or is_vague(passage.quote)
        stays_apart = len(split_sentences(f"{label} {passage.quote}")) == 2
        lead = f"**{escape_markdown(label)}** " if is_titled and stays_apart else ""
        pairs = pairwise(shown[each] for each in fact_ids[at:])
        leaners = len(list(takewhile(lambda pair: _leans_on(*pair), pairs)))
        text, *rest = quoted_paragraphs(fact_ids[at : at + 1 + leaners], shown)
        if (
            not rest
            and can_open(passage.quote)
            and not is_set_aside(context, passage, "")
            and (lead or not is_vague(passage.quote))
        ):
            yield f"- {lead}{text}"


def _leans_on(before: Passage, passage: Passage) -> bool:
    return (
        passage.follows(before) and bool(leaning(passage.quote)) and not states_aim(passage.quote)
    )
