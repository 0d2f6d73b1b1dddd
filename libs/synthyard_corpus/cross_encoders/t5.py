"""T5 version 1.1, as in Flan-T5, up to the first word of its reply (Raffel et al. 2020)."""

from __future__ import annotations

import numpy as np

from synthyard_corpus.cross_encoders.graph import Array, Graph

# The text, and the words of the vocabulary whose logits are wanted.
INPUTS = ("input_ids", "reply_ids")


def reply_logits(graph: Graph) -> str:
    config = graph.config
    if config.get("feed_forward_proj") != "gated-gelu" or config.get("tie_word_embeddings", True):
        raise ValueError("Of the T5 models, only version 1.1 and Flan-T5 can be run")
    text = _encoded(graph)
    start = graph.weight("shared.weight")[[config["decoder_start_token_id"]]]
    state = graph.op("Identity", start)
    for number in range(config["num_decoder_layers"]):
        layer = f"decoder.block.{number}.layer"
        # The reply's first token has only itself to attend to.
        own = graph.product(f"{layer}.0.SelfAttention.v", _normalized(graph, f"{layer}.0", state))
        state = graph.op("Add", state, graph.product(f"{layer}.0.SelfAttention.o", own))
        readers = _normalized(graph, f"{layer}.1", state)
        update = _attention(graph, f"{layer}.1.EncDecAttention", readers, text)
        state = _fed_forward(graph, f"{layer}.2", graph.op("Add", state, update))
    state = _normalized(graph, "decoder", state, "final_layer_norm")
    return graph.op("Gemm", state, graph.embedding("lm_head", "reply_ids"), transB=1)


def _encoded(graph: Graph) -> str:
    state, bias = graph.embedding("shared", "input_ids"), _distance_bias(graph)
    for number in range(graph.config["num_layers"]):
        layer = f"encoder.block.{number}.layer"
        readers = _normalized(graph, f"{layer}.0", state)
        update = _attention(graph, f"{layer}.0.SelfAttention", readers, readers, bias)
        state = _fed_forward(graph, f"{layer}.1", graph.op("Add", state, update))
    return _normalized(graph, "encoder", state, "final_layer_norm")


def _attention(graph: Graph, name: str, readers: str, state: str, bias: str | None = None) -> str:
    queries = graph.by_head(graph.product(f"{name}.q", readers))
    keys, values = (graph.by_head(graph.product(f"{name}.{each}", state)) for each in "kv")
    scores = graph.op("MatMul", queries, graph.op("Transpose", keys, perm=[0, 2, 1]))
    scores = graph.op("Add", scores, bias) if bias else scores
    return graph.product(f"{name}.o", graph.attended(scores, values))


def _fed_forward(graph: Graph, layer: str, state: str) -> str:
    name, normal = f"{layer}.DenseReluDense", _normalized(graph, layer, state)
    gate = graph.op("Gelu", graph.product(f"{name}.wi_0", normal), approximate="tanh")
    wide = graph.op("Mul", gate, graph.product(f"{name}.wi_1", normal))
    return graph.op("Add", state, graph.product(f"{name}.wo", wide))


def _normalized(graph: Graph, layer: str, state: str, norm: str = "layer_norm") -> str:
    """By the root of the mean square, with no centring."""
    mean_square = graph.op("ReduceMean", graph.op("Mul", state, state), [-1])
    size = graph.op("Sqrt", graph.op("Add", mean_square, graph.config["layer_norm_epsilon"]))
    return graph.op("Mul", graph.op("Div", state, size), graph.weight(f"{layer}.{norm}.weight"))


def _distance_bias(graph: Graph) -> str:
    """[heads, query's token, key's token]. All layers share the first one's."""
    farthest = graph.config["relative_attention_max_distance"]
    buckets = _bucket_table(graph.config["relative_attention_num_buckets"], farthest)
    biases = graph.weight("encoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight")
    places = graph.positions("input_ids")
    ahead = graph.op("Sub", places, graph.op("Unsqueeze", places, [1]))
    columns = graph.op("Add", graph.op("Clip", ahead, -farthest, farthest), farthest)
    return graph.op("Gather", biases[buckets].T, columns, axis=1)


def _bucket_table(buckets: int, farthest: int) -> Array:
    """The bucket of each distance from `-farthest` to `farthest`. Each direction has half."""
    distances = np.arange(-farthest, farthest + 1)
    half, exact, size = buckets // 2, buckets // 4, np.abs(distances)
    widened = np.log(np.maximum(size, exact) / exact) / np.log(farthest / exact)
    far = np.minimum(exact + (widened * (half - exact) + 1e-6).astype(np.int64), half - 1)
    return np.asarray(np.where(size < exact, size, far) + half * (distances > 0))
