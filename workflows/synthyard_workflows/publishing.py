"""The last step of a synthesis: check the draft, and store it as the job's document."""

from __future__ import annotations

import asyncio

from synthyard.documents.check import check_markdown
from synthyard.documents.checked import CheckedText, cited_passages
from synthyard.documents.storage import store_document
from synthyard_workflows.draft import Draft
from synthyard_workflows.flow import Flow


async def publish(flow: Flow, draft: Draft) -> None:
    text = await flow.task(check_citations, draft)
    flow.conclude(
        write=lambda connection: store_document(connection, flow.job, text, draft.launch_name),
        partial=bool(text.partial_reasons),
    )


async def check_citations(flow: Flow, draft: Draft) -> CheckedText:
    shown = (await flow.evidence()).shown
    blocks = await asyncio.to_thread(check_markdown, draft.markdown, shown, flow.settings)
    return CheckedText(
        title=draft.title,
        blocks=blocks,
        passages=cited_passages(blocks, [], shown),
        gaps=list(draft.gaps),
        partial_reasons=list(draft.partial_reasons),
    )
