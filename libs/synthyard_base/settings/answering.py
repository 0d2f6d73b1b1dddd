"""Settings of the provider `extractive`."""

from __future__ import annotations

from pydantic import Field

from synthyard_base.settings.section import Section


class AnswerSettings(Section):
    # The cross-encoder that judges whether a passage answers a question: a name on the model hub,
    # a folder, or "none".
    relevance_model: str = Field(default="cross-encoder/ms-marco-MiniLM-L6-v2", min_length=1)
    # The RoBERTa model that finds the short answer in a passage, named in the same way.
    answer_model: str = Field(default="deepset/tinyroberta-squad2", min_length=1)
    # The Flan-T5 model that tells a cell's answer from a look-alike, named in the same way.
    verifier_model: str = Field(default="google/flan-t5-large", min_length=1)
