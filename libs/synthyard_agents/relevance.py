"""A small model that scores how well a text answers a question."""

from __future__ import annotations

from collections.abc import Sequence

from synthyard_base.settings import Settings
from synthyard_corpus.cross_encoders.files import ModelUnavailable
from synthyard_corpus.cross_encoders.runtime import locate_model, open_cross_encoder

# The model reads 512 tokens, and most of them are for the text.
_LONGEST_QUESTION = 600


class RelevanceModel:
    """The cross-encoder that the setting `relevance_model` names. Its methods block."""

    def __init__(self, model: str) -> None:
        self._encoder = open_cross_encoder(model)
        if self._encoder.gives != "scores":
            raise ModelUnavailable(f'"{model}" is not a model for ranking passages.')

    @classmethod
    def open(cls, settings: Settings) -> RelevanceModel | None:
        """None if it is switched off. Raises `UnavailableError` if it can't be had."""
        model = locate_model("relevance_model", settings.relevance_model, settings)
        return cls(model) if model else None

    def score(self, question: str, texts: Sequence[str]) -> list[float]:
        """A logit for each text: about -11 for another subject, and above 0 for an answer."""
        pairs = [(question[-_LONGEST_QUESTION:], text) for text in texts]
        return [float(row[-1]) for row in self._encoder.logits(pairs)]
