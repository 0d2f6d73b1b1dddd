"""A model that reads a statement and says whether some words of it answer a question."""

from __future__ import annotations

from functools import lru_cache

from synthyard_base.settings import Settings
from synthyard_corpus.cross_encoders.files import ModelUnavailable
from synthyard_corpus.cross_encoders.runtime import locate_model, open_cross_encoder

# In characters. The model reads 512 tokens, and the request's last words must be among them.
_LONGEST_TEXT, _LONGEST_QUESTION, _LONGEST_ANSWER = 700, 300, 300
_REQUEST = (
    '{text}\n\nQuestion: "{question}"\n\nResponse: "{answer}"\n\n'
    "Does the response correctly answer the question?"
)


class Verifier:
    """The model that the setting `verifier_model` names. It knows English. Its methods block."""

    def __init__(self, model: str) -> None:
        self._model = model
        if open_cross_encoder(model).gives != "words":
            raise ModelUnavailable(f'"{model}" is not a Flan-T5 model.')

    @classmethod
    def open(cls, settings: Settings) -> Verifier | None:
        """None if it is switched off. Raises `UnavailableError` if it can't be had."""
        model = locate_model("verifier_model", settings.verifier_model, settings)
        return cls(model) if model else None

    def score(self, text: str, question: str, answer: str) -> float:
        """The logits by which "yes" beats "no". The model leans towards "yes"."""
        start = max(text.find(answer) - _LONGEST_TEXT // 2, 0) if len(text) > _LONGEST_TEXT else 0
        request = _REQUEST.format(
            text=text[start : start + _LONGEST_TEXT],
            question=question[-_LONGEST_QUESTION:],
            answer=answer[:_LONGEST_ANSWER],
        )
        return _yes_over_no(self._model, request)


# Documents from one template share their doubtful clauses.
@lru_cache(maxsize=4096)
def _yes_over_no(model: str, request: str) -> float:
    logits = open_cross_encoder(model).reply_logits(request, ("yes", "Yes", "no", "No"))
    return float(logits[:2].max() - logits[2:].max())
