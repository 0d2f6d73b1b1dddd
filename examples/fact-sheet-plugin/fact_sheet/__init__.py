"""The provider `fact-sheet`. This module is imported at enqueue, so the graph is not."""

from collections.abc import Mapping
from typing import Any, Literal

from synthyard.plugins import (
    DEFAULT_RECURSION_LIMIT,
    AgenticTaskContext,
    AgenticTaskContribution,
    Plugin,
)


class FactSheetProvider:
    task_name = "synthesizer"
    provider_id = "fact-sheet"
    system_prompt_policy: Literal["optional"] = "optional"
    state_version = 1
    # It uses a model if the job names one.
    needs_model = False

    async def run(self, context: AgenticTaskContext) -> Mapping[str, Any]:
        if context.task_name != self.task_name:
            raise ValueError(f"fact-sheet serves {self.task_name}, not {context.task_name}.")
        options = context.options
        if options.get("agent_context") is None:
            raise RuntimeError("fact-sheet needs options['agent_context']. Run it as a job.")

        from fact_sheet.graph import write_sheet

        limit = options.get("recursion_limit", DEFAULT_RECURSION_LIMIT)
        return await write_sheet(options["agent_context"], dict(options["state"]), limit)


class FactSheetPlugin(Plugin):
    plugin_id = "fact-sheet"

    def agentic_tasks(self) -> list[AgenticTaskContribution]:
        return [AgenticTaskContribution("synthesizer", "fact-sheet", FactSheetProvider)]
