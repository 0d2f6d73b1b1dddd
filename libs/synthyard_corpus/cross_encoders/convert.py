"""`python -m` this with a model's folder and a file's name, to write the model as ONNX."""

from __future__ import annotations

import json
import sys
from pathlib import Path

from safetensors import safe_open

from synthyard_corpus.cross_encoders import bert, deberta, t5
from synthyard_corpus.cross_encoders.graph import Graph

_ARCHITECTURES = {
    "BertForSequenceClassification": (bert.INPUTS, bert.logits),
    "DebertaV2ForSequenceClassification": (deberta.INPUTS, deberta.logits),
    "RobertaForQuestionAnswering": (bert.SPAN_INPUTS, bert.span_logits),
    "T5ForConditionalGeneration": (t5.INPUTS, t5.reply_logits),
}


def convert(folder: Path, target: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    architecture = (config.get("architectures") or [None])[0]
    if architecture not in _ARCHITECTURES or config.get("hidden_act", "gelu") != "gelu":
        raise ValueError(f"It is a {architecture}, and not one of {', '.join(_ARCHITECTURES)}")
    inputs, logits = _ARCHITECTURES[architecture]
    with safe_open(folder / "model.safetensors", "numpy") as weights:
        graph = Graph(weights.get_tensor, config)
        output = logits(graph)
    graph.save(inputs, output, target)


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
