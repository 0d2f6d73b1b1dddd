"""The built-in agents, their tools, and the base of the LangGraph providers."""

from typing import TYPE_CHECKING

from synthyard_base.lazy import lazy_names

if TYPE_CHECKING:
    from synthyard_agents.answer_spans import AnswerModel, AnswerSpan
    from synthyard_agents.antecedents import leaning
    from synthyard_agents.checking import support_of
    from synthyard_agents.command_line.program import Invocation, Program, ProgramSetup
    from synthyard_agents.command_line.provider import command_line_tasks
    from synthyard_agents.computed import record_computed
    from synthyard_agents.follow_ups import stand_alone
    from synthyard_agents.graphs import run_graph
    from synthyard_agents.language import is_english
    from synthyard_agents.lookups import Lookups
    from synthyard_agents.names import is_mentioned, names_in, terms_in
    from synthyard_agents.provider import LangGraphProvider
    from synthyard_agents.quoting import (
        cited_fact_ids,
        escape_markdown,
        neighbours_among,
        quoted_paragraphs,
    )
    from synthyard_agents.relevance import RelevanceModel
    from synthyard_agents.salvage import joined_findings
    from synthyard_agents.super_synthesizer import SuperSynthesizerAgent
    from synthyard_agents.synthesizer import SynthesizerAgent
    from synthyard_agents.tables.agents import (
        GuidedTabulator,
        QuotingTabulator,
        RowState,
        ToolTabulator,
    )
    from synthyard_agents.tables.answers import Found
    from synthyard_agents.tables.by_prose import ask_cell
    from synthyard_agents.tables.finder import CellFinder
    from synthyard_agents.threads import FollowUp
    from synthyard_agents.tools.length import count_words, within_words
    from synthyard_agents.tools.toolbox import Toolbox, ToolResult
    from synthyard_agents.whole_corpus.answer import whole_corpus_answer
    from synthyard_agents.whole_corpus.introductions import states_aim, summary_in
    from synthyard_agents.whole_corpus.overview import Group, overview_of
    from synthyard_agents.whole_corpus.requests import Tally, asks_for_overview, tally_of
    from synthyard_base.text.sentences import split_sentences
    from synthyard_base.text.tokens import search_terms
    from synthyard_corpus.passage import Passage
    from synthyard_corpus.results import DocumentSummary, Excerpt, Section
    from synthyard_corpus.search.view import CorpusView
    from synthyard_models.budget import BudgetExhausted
    from synthyard_models.faults import ContextOverflow
    from synthyard_models.prices import is_self_hosted
    from synthyard_models.replies import ending_of
    from synthyard_synthesis.launches.states import (
        FEWEST_SCOPES,
        MOST_SCOPES,
        EarlierTurn,
        Finding,
        SuperState,
        SynthesisState,
        is_section,
        split_scoped_question,
        title_for,
    )
    from synthyard_synthesis.tables.columns import Column, ValueType
else:
    __getattr__ = lazy_names(
        __name__,
        {
            "synthyard_agents.answer_spans": ["AnswerModel", "AnswerSpan"],
            "synthyard_agents.antecedents": ["leaning"],
            "synthyard_agents.checking": ["support_of"],
            "synthyard_agents.command_line.program": ["Invocation", "Program", "ProgramSetup"],
            "synthyard_agents.command_line.provider": ["command_line_tasks"],
            "synthyard_agents.computed": ["record_computed"],
            "synthyard_agents.follow_ups": ["stand_alone"],
            "synthyard_agents.graphs": ["run_graph"],
            "synthyard_agents.language": ["is_english"],
            "synthyard_agents.lookups": ["Lookups"],
            "synthyard_agents.names": ["is_mentioned", "names_in", "terms_in"],
            "synthyard_agents.provider": ["LangGraphProvider"],
            "synthyard_agents.quoting": [
                "cited_fact_ids",
                "escape_markdown",
                "neighbours_among",
                "quoted_paragraphs",
            ],
            "synthyard_agents.relevance": ["RelevanceModel"],
            "synthyard_agents.salvage": ["joined_findings"],
            "synthyard_agents.super_synthesizer": ["SuperSynthesizerAgent"],
            "synthyard_agents.synthesizer": ["SynthesizerAgent"],
            "synthyard_agents.tables.agents": [
                "GuidedTabulator",
                "QuotingTabulator",
                "RowState",
                "ToolTabulator",
            ],
            "synthyard_agents.tables.answers": ["Found"],
            "synthyard_agents.tables.by_prose": ["ask_cell"],
            "synthyard_agents.tables.finder": ["CellFinder"],
            "synthyard_agents.threads": ["FollowUp"],
            "synthyard_agents.tools.length": ["count_words", "within_words"],
            "synthyard_agents.tools.toolbox": ["ToolResult", "Toolbox"],
            "synthyard_agents.whole_corpus.answer": ["whole_corpus_answer"],
            "synthyard_agents.whole_corpus.introductions": ["states_aim", "summary_in"],
            "synthyard_agents.whole_corpus.overview": ["Group", "overview_of"],
            "synthyard_agents.whole_corpus.requests": ["Tally", "asks_for_overview", "tally_of"],
            "synthyard_base.text.sentences": ["split_sentences"],
            "synthyard_base.text.tokens": ["search_terms"],
            "synthyard_corpus.passage": ["Passage"],
            "synthyard_corpus.results": ["DocumentSummary", "Excerpt", "Section"],
            "synthyard_corpus.search.view": ["CorpusView"],
            "synthyard_models.budget": ["BudgetExhausted"],
            "synthyard_models.faults": ["ContextOverflow"],
            "synthyard_models.prices": ["is_self_hosted"],
            "synthyard_models.replies": ["ending_of"],
            "synthyard_synthesis.launches.states": [
                "EarlierTurn",
                "FEWEST_SCOPES",
                "Finding",
                "MOST_SCOPES",
                "SuperState",
                "SynthesisState",
                "is_section",
                "split_scoped_question",
                "title_for",
            ],
            "synthyard_synthesis.tables.columns": ["Column", "ValueType"],
        },
    )

__all__ = [
    "FEWEST_SCOPES",
    "MOST_SCOPES",
    "AnswerModel",
    "AnswerSpan",
    "BudgetExhausted",
    "CellFinder",
    "Column",
    "ContextOverflow",
    "CorpusView",
    "DocumentSummary",
    "EarlierTurn",
    "Excerpt",
    "Finding",
    "FollowUp",
    "Found",
    "Group",
    "GuidedTabulator",
    "Invocation",
    "LangGraphProvider",
    "Lookups",
    "Passage",
    "Program",
    "ProgramSetup",
    "QuotingTabulator",
    "RelevanceModel",
    "RowState",
    "Section",
    "SuperState",
    "SuperSynthesizerAgent",
    "SynthesisState",
    "SynthesizerAgent",
    "Tally",
    "ToolResult",
    "ToolTabulator",
    "Toolbox",
    "ValueType",
    "ask_cell",
    "asks_for_overview",
    "cited_fact_ids",
    "command_line_tasks",
    "count_words",
    "ending_of",
    "escape_markdown",
    "is_english",
    "is_mentioned",
    "is_section",
    "is_self_hosted",
    "joined_findings",
    "leaning",
    "names_in",
    "neighbours_among",
    "overview_of",
    "quoted_paragraphs",
    "record_computed",
    "run_graph",
    "search_terms",
    "split_scoped_question",
    "split_sentences",
    "stand_alone",
    "states_aim",
    "summary_in",
    "support_of",
    "tally_of",
    "terms_in",
    "title_for",
    "whole_corpus_answer",
    "within_words",
]
