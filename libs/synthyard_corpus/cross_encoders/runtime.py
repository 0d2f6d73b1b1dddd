"""Running a cross-encoder on this machine's CPU."""

from __future__ import annotations

import json
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from synthyard_base.errors import InputError
from synthyard_base.settings import Settings
from synthyard_base.store.schema import storable
from synthyard_corpus.cross_encoders.files import ModelUnavailable, fetch_folder, onnx_graph

_MAX_TOKENS = 512
_RETRY_AFTER = 60.0
# Scores for a whole pair, an answer's two ends, or the first word of a reply.
_GIVES: dict[str, Literal["scores", "spans", "words"]] = {
    "SequenceClassification": "scores",
    "QuestionAnswering": "spans",
    "ConditionalGeneration": "words",
}


class CrossEncoder:
    """Scores pairs of texts on the calling thread, which must not be an event loop's."""

    def __init__(self, model: str) -> None:
        folder = fetch_folder(model)
        graph = onnx_graph(folder)

        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        config = json.loads((folder / "config.json").read_bytes())
        names = config.get("id2label", {})
        # What each column of `logits` stands for, in lower case.
        self.labels: list[str] = [names[key].lower() for key in sorted(names, key=int)]
        self.vocabulary_size: int = config["vocab_size"]
        self.gives = _GIVES[config["architectures"][0].rpartition("For")[2]]
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        longest = min(_MAX_TOKENS, config.get("max_position_embeddings", _MAX_TOKENS))
        tokenizer.truncation, tokenizer.padding = Truncation(max_length=longest), None
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        # An arena would keep, for good, as much memory as the longest pair took.
        options.enable_cpu_mem_arena = False
        self._session = onnxruntime.InferenceSession(
            graph, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [given.name for given in self._session.get_inputs()]
        # One pair at a time, so that memory doesn't grow with the number of jobs.
        self._running = threading.Lock()

    def logits(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        """A row for each pair and a column for each label. Past 512 tokens, a pair is cut."""
        rows = [self._run(self._pair(first, second))[0] for first, second in pairs]
        return np.stack(rows) if rows else np.zeros((0, len(self.labels)), np.float32)

    def pieces(self, text: str) -> list[str]:
        """The tokens that the model reads a text as."""
        return self._tokenizer.tokenize(
            storable(text), add_special_tokens=False, encode_special_tokens=True, truncation=None
        )

    def token_logits(self, pieces: Sequence[str]) -> NDArray[np.float32]:
        """For a model that finds spans: a row for each token, special ones included."""
        ids = [self._tokenizer.token_to_id(piece) or 0 for piece in pieces]
        return self._run({"input_ids": ids})

    def reply_logits(self, request: str, words: Sequence[str]) -> NDArray[np.float32]:
        """For a model that replies: how likely it is to begin with each of these words."""
        asked = self._tokenizer.encode(storable(request), encode_special_tokens=True)
        replies = [self._tokenizer.encode(word).ids[0] for word in words]
        return np.asarray(self._run({"input_ids": asked.ids, "reply_ids": replies})[0])

    def _pair(self, first: str, second: str) -> dict[str, list[int]]:
        # A text that spells out "[SEP]" stays text.
        pair = self._tokenizer.encode(
            (storable(first), storable(second)), encode_special_tokens=True
        )
        return {"input_ids": pair.ids, "token_type_ids": pair.type_ids}

    def _run(self, given: dict[str, list[int]]) -> NDArray[np.float32]:
        feed = {name: np.array(given[name], np.int64) for name in self._inputs}
        with self._running:
            return np.asarray(self._session.run(None, feed)[0])


_loading: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
_loaded: dict[str, CrossEncoder] = {}
_failed: dict[str, tuple[float, str]] = {}


def open_cross_encoder(model: str) -> CrossEncoder:
    """This process's copy of a model, by its name on the hub or its folder's absolute path.

    The first call may download it. Raises `ModelUnavailable` with the reason.
    """
    with _loading[model]:
        if model in _loaded:
            return _loaded[model]
        retry_at, cause = _failed.get(model, (0.0, ""))
        if time.monotonic() >= retry_at:
            try:
                return _loaded.setdefault(model, CrossEncoder(model))
            except ModelUnavailable as error:
                cause = error.cause
            except Exception as error:
                reason = (str(error).splitlines() or [type(error).__name__])[0].rstrip(".")
                cause = f'The model "{model}" failed: {reason}.'
            _failed[model] = time.monotonic() + _RETRY_AFTER, cause
        raise ModelUnavailable(cause)


def locate_model(setting: str, value: str, settings: Settings) -> str | None:
    """What a setting names, as `open_cross_encoder` takes it. None if it says "none"."""
    if value.lower() == "none":
        return None
    if (folder := settings.resolve_path(value)).is_dir():
        return str(folder)
    if ":" in value or value.startswith((".", "/", "~")) or value.count("/") != 1:
        raise InputError(
            f'{setting} "{value}" is no folder, and no name of a model.',
            'Name a folder, a model on the hub as OWNER/NAME, or "none".',
        )
    return value
