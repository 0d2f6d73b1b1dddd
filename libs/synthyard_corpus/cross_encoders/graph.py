"""Builds an ONNX graph from a transformer's weights, with eight-bit matrix products."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Array: TypeAlias = NDArray[Any]
# The name of a value in the graph, or a constant.
Operand: TypeAlias = str | int | float | list[int] | Array

_OPSET, _IR_VERSION = 20, 9
_ZERO_POINT = 128


class Graph:
    """Reads one pair of texts a run, so a state is [tokens, width] and there is no padding."""

    def __init__(self, weights: Callable[[str], Array], config: dict[str, Any]) -> None:
        self.config = config
        self.heads: int = config.get("num_heads") or config["num_attention_heads"]
        self.head_width: int = config.get("d_kv") or config["hidden_size"] // self.heads
        self._weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._quantized: dict[str, tuple[str, str]] = {}

    def weight(self, name: str) -> Array:
        return self._weights(name).astype(np.float32, copy=False)

    def op(self, kind: str, *operands: Operand, **attributes: Any) -> str:
        name = f"{kind}_{len(self._nodes)}"
        inputs = [self._named(operand) for operand in operands]
        self._nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def embedding(self, name: str, ids: str) -> str:
        table, scales = _to_eight_bits(self.weight(f"{name}.weight"))
        rows = self.op("Cast", self.op("Gather", table, ids), to=TensorProto.FLOAT)
        return self.op("Mul", rows, self.op("Gather", scales, ids))

    def linear(self, name: str, state: str) -> str:
        return self.op("Add", self.product(name, state), self.weight(f"{name}.bias"))

    def product(self, name: str, state: str) -> str:
        """Unsigned on both sides, since a signed product overflows on CPUs without VNNI."""
        matrix, scales = _to_eight_bits(self.weight(f"{name}.weight"))
        unsigned = (matrix.T.astype(np.int16) + _ZERO_POINT).astype(np.uint8)
        zero = np.array(_ZERO_POINT, np.uint8)
        tokens, token_scales = self._quantize(state)
        product = self.op("MatMulInteger", tokens, unsigned, zero, zero)
        scaled = self.op("Mul", self.op("Cast", product, to=TensorProto.FLOAT), token_scales)
        return self.op("Mul", scaled, scales[:, 0])

    def exact_linear(self, name: str, state: str) -> str:
        weight, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.op("Gemm", state, weight, bias, transB=1)

    def normalized(self, name: str, state: str) -> str:
        weight, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        epsilon = self.config["layer_norm_eps"]
        return self.op("LayerNormalization", state, weight, bias, epsilon=epsilon)

    def by_head(self, state: str) -> str:
        """From [tokens, width] to [heads, tokens, a head's width]."""
        split = self.op("Reshape", state, [-1, self.heads, self.head_width])
        return self.op("Transpose", split, perm=[1, 0, 2])

    def positions(self, state: str) -> str:
        return self.op("Range", 0, self.op("Gather", self.op("Shape", state), 0), 1)

    def readers(self, layer: int, state: str) -> str:
        """The tokens whose next state is needed. The classifier reads only the first."""
        is_last = layer == self.config["num_hidden_layers"] - 1
        return self.op("Slice", state, [0], [1]) if is_last else state

    def attended(self, scores: str, values: str) -> str:
        """The heads' mixtures of their values, side by side."""
        mixed = self.op("MatMul", self.op("Softmax", scores), values)
        joined = self.op("Transpose", mixed, perm=[1, 0, 2])
        return self.op("Reshape", joined, [-1, self.heads * self.head_width])

    def layer_output(self, layer: str, state: str, scores: str, values: str) -> str:
        """All that follows the attention scores in one layer."""
        state = self._residual(f"{layer}.attention.output", self.attended(scores, values), state)
        wide = self.op("Gelu", self.linear(f"{layer}.intermediate.dense", state))
        return self._residual(f"{layer}.output", wide, state)

    def save(self, inputs: Sequence[str], logits: str, path: Path) -> None:
        """The weights go in a file of their own, which processes map into memory and share."""
        given = [helper.make_tensor_value_info(name, TensorProto.INT64, [None]) for name in inputs]
        result = helper.make_tensor_value_info(logits, TensorProto.FLOAT, ["rows", "labels"])
        graph = helper.make_graph(self._nodes, "cross_encoder", given, [result])
        opsets = [helper.make_opsetid("", _OPSET)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        # One at a time, so that the weights are never in memory twice.
        while self._constants:
            model.graph.initializer.append(self._constants.pop())
        onnx.save(model, path, save_as_external_data=True, location="weights.bin")

    def _residual(self, name: str, update: str, state: str) -> str:
        added = self.op("Add", self.linear(f"{name}.dense", update), state)
        return self.normalized(f"{name}.LayerNorm", added)

    def _quantize(self, state: str) -> tuple[str, str]:
        """A scale for each token. With one for all, a few outliers would blur the rest."""
        if state not in self._quantized:
            largest = self.op("ReduceMax", self.op("Abs", state), [-1])
            scales = self.op("Div", self.op("Max", largest, 1e-8), 127.0)
            zero = np.array(_ZERO_POINT, np.uint8)
            tokens = self.op("QuantizeLinear", self.op("Div", state, scales), 1.0, zero)
            self._quantized[state] = tokens, scales
        return self._quantized[state]

    def _named(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        name = f"constant_{len(self._constants)}"
        array = np.asarray(operand, np.float32 if isinstance(operand, float) else None)
        self._constants.append(numpy_helper.from_array(array, name))
        return name


def _to_eight_bits(matrix: Array) -> tuple[Array, Array]:
    """The rows as signed bytes, and a column with the scale of each."""
    rounded = np.empty(matrix.shape, np.int8)
    scales = np.empty((len(matrix), 1), np.float32)
    # In slices, since a copy of a large vocabulary's table takes hundreds of megabytes.
    for start in range(0, len(matrix), 4096):
        rows = slice(start, start + 4096)
        scales[rows] = np.maximum(np.abs(matrix[rows]).max(axis=1, keepdims=True), 1e-8) / 127
        rounded[rows] = np.rint(matrix[rows] / scales[rows])
    return rounded, scales
