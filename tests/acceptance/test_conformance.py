"""The built-in providers pass the conformance suite, and broken ones don't."""

import asyncio
import os
from contextlib import suppress
from typing import TypedDict

import pytest
from langgraph.graph import START, StateGraph

from synthyard import JobSpec
from synthyard.plugins import AgenticTaskContribution, Plugin
from synthyard.testing import ProviderConformance, Yard


class TestLangGraphDefault(ProviderConformance):
    provider_id = "langgraph-default"


class TestExtractive(ProviderConformance):
    provider_id = "extractive"
    model = None


class Notes(TypedDict, total=False):
    question: str
    markdown: str


class Sound(Plugin):
    """A provider that is its own plugin. Each subclass has one flaw."""

    plugin_id = provider_id = "trial"
    task_name = "synthesizer"
    system_prompt_policy = "optional"
    state_version = 1

    def agentic_tasks(self):
        return [AgenticTaskContribution(self.task_name, self.provider_id, type(self))]

    async def run(self, context):
        agent = context.options["agent_context"]

        async def research(state):
            return {"markdown": await self.research(agent, state["question"])}

        builder = StateGraph(Notes).add_node(research).add_edge(START, "research")
        first = {"question": context.options["state"]["question"]}
        config = {"configurable": {"thread_id": "one"}}
        return {"title": "Notes", **await self.invoke(builder, agent.checkpointer, first, config)}

    async def invoke(self, builder, saver, first, config):
        first = None if await saver.aget_tuple(config) else first
        return await builder.compile(checkpointer=saver).ainvoke(first, config, durability="sync")

    async def research(self, agent, question):
        await agent.model.ainvoke(question)
        text = "The lamp is powered by the sun."
        return f"{text} [{agent.record_evidence(text, 'https://example.org/lamp', 'Lamp')}]"


class IgnoresTheCheckpointer(Sound):
    async def invoke(self, builder, saver, first, config):
        return await builder.compile().ainvoke(first)


class NeverReadsItsCheckpoints(Sound):
    async def invoke(self, builder, saver, first, config):
        return await builder.compile(checkpointer=saver).ainvoke(first, config)


class CitesWhatItNeverSaw(Sound):
    async def research(self, agent, question):
        return await super().research(agent, question) + " It also burns oil. [f99]"


class CallsPastTheModel(Sound):
    async def research(self, agent, question):
        from langchain_anthropic import ChatAnthropic

        await asyncio.to_thread(ChatAnthropic(model="claude-sonnet-4-5").invoke, question)
        return await super().research(agent, question)


class SwallowsCancellation(Sound):
    async def run(self, context):
        with suppress(asyncio.CancelledError):
            return await super().run(context)
        return {"title": "Notes", "markdown": "Stopped."}


RESUMES = "test_it_resumes_from_its_checkpoint_and_does_no_finished_step_again"
CITES = "test_it_writes_a_document_that_cites_only_what_it_saw"
RECORDS = "test_its_prompt_and_its_calls_are_those_on_record"
STOPS = "test_it_stops_when_its_job_is_cancelled"


def suite_for(provider):
    return type(
        "Suite", (ProviderConformance,), {"provider_id": "trial", "plugins": [provider()]}
    )()


@pytest.mark.parametrize(
    ("provider", "test", "complaint"),
    [
        (IgnoresTheCheckpointer, RESUMES, "AgentContext.checkpointer"),
        (NeverReadsItsCheckpoints, RESUMES, "AgentContext.checkpointer"),
        (CitesWhatItNeverSaw, CITES, "cites f99, which it never saw"),
        (CallsPastTheModel, RECORDS, "through AgentContext.model"),
        (SwallowsCancellation, STOPS, "after its job was cancelled"),
    ],
)
def test_the_suite_fails_a_provider_for_its_one_flaw(provider, test, complaint):
    getattr(suite_for(Sound), test)()
    with pytest.raises(AssertionError, match=complaint):
        getattr(suite_for(provider), test)()


def test_a_yard_uses_none_of_the_users_settings_and_leaves_nothing(tmp_path, monkeypatch):
    (tmp_path / "synthyard.toml").write_text('model = "anthropic:claude-opus-4-1"')
    monkeypatch.setenv("SYNTHYARD_DATABASE_URL", f"sqlite:///{tmp_path}/own.db")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "the-users-key")
    before = dict(os.environ)
    with Yard() as yard:
        yard.ingest(ProviderConformance.documents)
        job = yard.run(JobSpec(question=ProviderConformance.question, corpus="test"))
        assert (job.status, job.model) == ("succeeded", None)
        assert os.environ["ANTHROPIC_API_KEY"] == yard.stand_in.key
    assert dict(os.environ) == before
    assert not yard.client.settings.home.exists()
    assert [path.name for path in tmp_path.iterdir()] == ["synthyard.toml"]
