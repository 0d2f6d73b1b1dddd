"""A model that reads a statement and says whether some words of it answer a question."""

from __future__ import annotations

from functools import lru_cache

from synthyard_base.settings import Settings
from synthyard_corpus.cross_encoders.files import ModelUnavailable
from synthyard_corpus.cross_encoders.runtime import locate_model, open_cross_encoder

# In characters. The model reads 512 tokens, and the request's last words must be among them.
_LONGEST_TEXT, _LONGEST_QUESTION, _LONGEST_ANSWER = 700, 300, 300
_YES_OR_NO = "{text}\n\n{question}\n\nOPTIONS:\n- yes\n- no\n- it is not possible to tell"
_IS_RIGHT = (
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
        request = _IS_RIGHT.format(
            text=text[start : start + _LONGEST_TEXT],
            question=question[-_LONGEST_QUESTION:],
            answer=answer[:_LONGEST_ANSWER],
        )
        yes, no, _ = _replies(self._model, request)
        return yes - no

    def decides(self, text: str, question: str) -> float:
        """For a question of yes or no: the logits by which either beats "can't tell"."""
        request = _YES_OR_NO.format(
            text=text[:_LONGEST_TEXT], question=question[-_LONGEST_QUESTION:]
        )
        yes, no, neither = _replies(self._model, request)
        return max(yes, no) - neither


# Documents from one template share their doubtful clauses.
@lru_cache(maxsize=4096)
def _replies(model: str, request: str) -> tuple[float, float, float]:
    logits = open_cross_encoder(model).reply_logits(request, ("yes", "Yes", "no", "No", "it", "It"))
    yes, no, neither = logits.reshape(3, 2).max(axis=1).tolist()
    return yes, no, neither
