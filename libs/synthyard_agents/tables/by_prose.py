"""Filling a cell with a model that can't call tools: one short request, answered in words."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from synthyard_agents.tables.answers import Found
from synthyard_agents.tables.document import DocumentText
from synthyard_agents.tables.finder import CellFinder
from synthyard_agents.tables.replies import form_of, found_in_reply, nearest
from synthyard_agents.tables.statements import Statement
from synthyard_base.errors import LastingFault
from synthyard_corpus.passage import Passage
from synthyard_models.faults import ContextOverflow
from synthyard_models.prices import is_self_hosted
from synthyard_models.replies import ending_of
from synthyard_synthesis.documents.finishing import off_the_loop
from synthyard_synthesis.plugins.contract import AgentContext
from synthyard_synthesis.tables.columns import Column
from synthyard_synthesis.tables.questions import as_question, expected_by, type_of

# A small model reads slowly, and loses its way in more.
_MOST_PASSAGES, _TEXT_BYTES, _LEAST_TEXT_BYTES = 4, 1_200, 300
_ANSWER_TOKENS, _THINKING_TOKENS = 80, 2_000
_THOUGHTS = re.compile(r"<think>.*?(?:</think>|\Z)", re.DOTALL)
_TASK = (
    "Text:\n{text}\n\nQuestion: {question}\n\n"
    'Reply with only {form}. If the text does not say, reply "not stated".'
)
_SHORT, _SENTENCE = "the few words of the text that answer it", "one short sentence"


async def ask_cell(
    context: AgentContext, passages: Sequence[Passage], column: Column
) -> Found | None:
    """The job's model's answer from the likeliest of the passages. Raises `BudgetExhausted`."""
    return await ask_in(context, CellFinder(context.settings), DocumentText(passages), column)


async def ask_in(
    context: AgentContext, finder: CellFinder, document: DocumentText, column: Column
) -> Found | None:
    # A small model that is shown only the rent gives it as the deposit.
    is_small = is_self_hosted(str(context.model_id))
    ranked = await asyncio.to_thread(finder.likeliest, document, column, on_topic=is_small)
    said = await _said(context, ranked[:_MOST_PASSAGES], column) if ranked else None
    if not is_small:
        return said
    return await off_the_loop(finder.vetted, said, document, replace(column, type=type_of(column)))


async def _said(
    context: AgentContext, likeliest: Sequence[Statement], column: Column
) -> Found | None:
    wants_sentence = expected_by(column) in ("clause", "gist")
    form = form_of(type_of(column)) or (_SENTENCE if wants_sentence else _SHORT)
    lines, room = [each.in_full for each in likeliest], _TEXT_BYTES
    while True:
        text = "\n".join(lines).encode()[:room].decode(errors="ignore")
        try:
            answer = await _reply(
                context, _TASK.format(text=text, question=as_question(column), form=form)
            )
        except ContextOverflow:
            if (room := room // 2) < _LEAST_TEXT_BYTES:
                raise
        else:
            break
    shown = [each.passage for each in likeliest]
    if (found := found_in_reply(answer, column, [], shown)) is None or found.passages:
        return found
    # It is in no passage word for word, so the check will judge it against the closest.
    closest = [] if isinstance(found.value, bool) else nearest(shown, answer)
    return replace(found, passages=closest or shown[:1])


async def _reply(context: AgentContext, request: str) -> str:
    assert context.model, "The provider needs a model."
    for limit in (_ANSWER_TOKENS, _THINKING_TOKENS):
        reply = await context.model.ainvoke(request, max_tokens=limit, **_sampling(context))
        if ending_of(reply) in ("refused", "blocked"):
            raise LastingFault("The model refused to read the document.", kind="refusal")
        # A model that thinks first may spend a small limit on that.
        if said := _THOUGHTS.sub("", reply.text).strip():
            return _bare(said)
    raise LastingFault("The model's reply was empty.", "Try another model.", kind="bad_output")


def _bare(said: str) -> str:
    """Its first paragraph, without a label, bullets, emphasis or quotation marks."""
    said = re.sub(r"^\W*answer\W+|\*\*", "", said, flags=re.IGNORECASE).split("\n\n")[0]
    said = "; ".join(line.removeprefix("- ").strip() for line in said.splitlines())
    return said.strip("\"“”' ").removesuffix(".").strip("\"“”' ")


def _sampling(context: AgentContext) -> dict[str, Any]:
    """Small models wander at their servers' default temperature. Some hosted ones refuse any."""
    model, options = str(context.model_id), context.settings.model_options
    is_chosen = any("temperature" in options.get(n, {}) for n in (model, model.partition(":")[0]))
    return {"temperature": 0} if is_self_hosted(model) and not is_chosen else {}
