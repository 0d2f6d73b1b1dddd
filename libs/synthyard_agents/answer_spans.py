"""A small model that finds the words of a text that answer a question."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from synthyard_base.settings import Settings
from synthyard_base.store.schema import storable
from synthyard_corpus.cross_encoders.files import ModelUnavailable
from synthyard_corpus.cross_encoders.runtime import locate_model, open_cross_encoder

# In tokens. A longer text is read in windows, which overlap by more than the longest answer.
_LONGEST_QUESTION, _LONGEST_ANSWER, _WINDOW, _OVERLAP = 64, 40, 320, 80


@dataclass(frozen=True)
class AnswerSpan:
    """The likeliest answer in a text."""

    # Its words, which are `[start:end]` of the text that was read.
    text: str
    start: int
    end: int
    # The logits by which it beats "no answer". Below 0, the model finds that likelier.
    score: float


class AnswerModel:
    """The model that the setting `answer_model` names. It knows English. Its methods block."""

    def __init__(self, model: str) -> None:
        self._encoder = open_cross_encoder(model)
        if self._encoder.gives != "spans":
            raise ModelUnavailable(f'"{model}" is not a model for question answering.')

    @classmethod
    def open(cls, settings: Settings) -> AnswerModel | None:
        """None if it is switched off. Raises `UnavailableError` if it can't be had."""
        model = locate_model("answer_model", settings.answer_model, settings)
        return cls(model) if model else None

    def find(
        self, question: str, texts: Sequence[str], *, least: float = 0.0
    ) -> list[AnswerSpan | None]:
        """The best span of each text, or None where it scores less than `least`."""
        asked = self._encoder.pieces(question)[-_LONGEST_QUESTION:]
        bests = (
            max(self._spans(asked, text), key=lambda span: span.score, default=None)
            for text in texts
        )
        return [span if span and span.score >= least else None for span in bests]

    def _spans(self, asked: Sequence[str], text: str) -> Iterator[AnswerSpan]:
        """The best of each window."""
        pieces, encoded = self._encoder.pieces(text), storable(text).encode()
        # RoBERTa's tokens have one character for each byte of the text.
        offsets = list(accumulate(map(len, pieces), initial=0))
        for at in range(0, max(len(pieces) - _OVERLAP, 1) if pieces else 0, _WINDOW - _OVERLAP):
            first, last, score = self._best(asked, pieces[at : at + _WINDOW])
            start, end = (
                len(encoded[: offsets[at + token]].decode(errors="ignore"))
                for token in (first, last + 1)
            )
            if words := text[start:end].strip():
                start = text.index(words, start)
                yield AnswerSpan(words, start, start + len(words), score)

    def _best(self, asked: Sequence[str], window: Sequence[str]) -> tuple[int, int, float]:
        """The places of the best span's first and last token in the window, and its score."""
        opening = ["<s>", *asked, "</s>", "</s>"]
        logits = self._encoder.token_logits([*opening, *window, "</s>"])
        starts, ends = logits[len(opening) : -1].T
        lengths = np.arange(len(window)) - np.arange(len(window))[:, None]
        is_span = (lengths >= 0) & (lengths < _LONGEST_ANSWER)
        scores = np.where(is_span, starts[:, None] + ends, -np.inf)
        first, last = np.unravel_index(scores.argmax(), scores.shape)
        # The model points at the very first token to say that there is no answer.
        return int(first), int(last), float(scores[first, last] - logits[0].sum())
