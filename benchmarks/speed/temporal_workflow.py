"""In a module of its own, as Temporal asks of workflows."""

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from temporalio.langgraph import graph

    from benchmarks.speed import agent


@workflow.defn
class Synthesize:
    @workflow.run
    async def run(self) -> dict:
        config = {"recursion_limit": agent.RECURSION_LIMIT}
        return agent.document_in(
            await graph("agent").compile().ainvoke(agent.first_state(), config)
        )
