import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from synthyard_agents.answer_spans import AnswerModel
from synthyard_agents.relevance import RelevanceModel
from synthyard_agents.tables.verifier import Verifier
from synthyard_corpus.cross_encoders.files import ModelUnavailable, fetch_folder
from synthyard_corpus.cross_encoders.runtime import open_cross_encoder

RERANKER, ENTAILMENT = "cross-encoder/ms-marco-MiniLM-L6-v2", "cross-encoder/nli-deberta-v3-small"
SPANS, REPLIES = "deepset/tinyroberta-squad2", "google/flan-t5-small"
PAIR = "The drug lowers blood pressure.", "The drug raises blood pressure."


def folder_of(model):
    try:
        return fetch_folder(model)
    except ModelUnavailable as error:
        pytest.skip(error.cause)


# As `transformers` gives them, in 32 bits.
@pytest.mark.parametrize(
    ("model", "logits"), [(RERANKER, [5.297]), (ENTAILMENT, [6.259, -2.991, -3.166])]
)
def test_the_graph_agrees_with_the_reference_implementation(model, logits):
    folder_of(model)
    assert np.allclose(open_cross_encoder(model).logits([PAIR]), [logits], atol=0.25)


def test_the_answer_model_agrees_with_the_reference_and_points_into_the_text():
    folder_of(SPANS)
    model = AnswerModel(SPANS)
    etna = (
        "Mount Etna is a volcano on Sicily. It is about 3,400 metres high. "
        "Vineyards cover its lower slopes."
    )
    found, blank = model.find("How tall is Mount Etna?", [etna, " "])
    assert (found.text, blank) == ("3,400 metres high", None)
    assert found.score == pytest.approx(12.55, abs=0.75)
    assert model.find("Who first climbed Etna?", [etna]) == [None]
    # The answer lies in the second window, after characters of several bytes.
    text = "Naïve 東京 </s>\0\ud800. " + "It rained all week. " * 66 + "The tenant is Zoë Müller."
    [found] = model.find("Who is the tenant?", [text])
    assert found.text == text[found.start : found.end] == "Zoë Müller"


def test_the_reply_of_a_t5_model_agrees_with_the_reference():
    folder_of(REPLIES)
    # Its tokens are far enough apart to use every bucket of distances.
    request = "The sky is blue. " + "It rained all week. " * 30 + "Is the sky blue?"
    logits = open_cross_encoder(REPLIES).reply_logits(request, ["yes", "no"])
    assert np.allclose(logits, [-0.043, -1.217], atol=0.5)


def test_a_model_of_the_wrong_kind_is_refused():
    folder_of(SPANS), folder_of(RERANKER)
    with pytest.raises(ModelUnavailable, match="not a model for question answering"):
        AnswerModel(RERANKER)
    with pytest.raises(ModelUnavailable, match="not a model for ranking"):
        RelevanceModel(SPANS)
    with pytest.raises(ModelUnavailable, match="not a Flan-T5 model"):
        Verifier(RERANKER)


def test_processes_that_start_together_build_one_graph_from_a_folder(tmp_path, monkeypatch):
    source, folder = folder_of(RERANKER), tmp_path / "model"
    folder.mkdir()
    shutil.copy(source / "tokenizer.json", folder)
    config = json.loads((source / "config.json").read_text()) | {"num_hidden_layers": 1}
    (folder / "config.json").write_text(json.dumps(config))
    save_file(load_file(source / "model.safetensors"), folder / "model.safetensors")
    monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path / "assets"))
    script = (
        "from synthyard_corpus.cross_encoders.runtime import open_cross_encoder as open_model;"
        f"print(open_model({str(folder)!r}).logits([{PAIR!r}]))"
    )
    starts = [subprocess.Popen([sys.executable, "-c", script], stdout=-1) for _ in range(2)]
    first, second = (process.communicate()[0] for process in starts)
    assert first and first == second
    assert len(list(Path(tmp_path, "assets").rglob("model.onnx"))) == 1


def test_a_folder_without_a_usable_model_says_what_is_wrong(tmp_path):
    with pytest.raises(ModelUnavailable, match="lacks one of"):
        open_cross_encoder(str(tmp_path))
    (folder := tmp_path / "other").mkdir()
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (folder / name).write_text('{"architectures": ["GPT2Model"]}')
    with pytest.raises(ModelUnavailable, match="It is a GPT2Model"):
        open_cross_encoder(str(folder))
