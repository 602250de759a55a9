"""Builds the graph that `int8_bert.py` runs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from skillyard_server.models.interface import Vectors
from skillyard_server.models.maxsim import maxsim_layers
from skillyard_server.models.onnx_graph import FLOAT, INT32, INT64, RUNTIME, OnnxGraph

# Without VNNI, x86 adds two products in 16 bits, which weights of 8 bits could overflow.
_WEIGHT_LEVELS = 63
_INPUT_LEVELS, _INPUT_ZERO = 127, 128


class BertGraph(OnnxGraph):
    """Each private method adds nodes, and returns the name of their output."""

    def __init__(self, read: Callable[..., Vectors], config: dict[str, Any]) -> None:
        """`read` takes a tensor's name and its shape."""
        super().__init__()
        self._read, self._config, self._size = read, config, config["hidden_size"]

    def build(self) -> bytes:
        states = [self._norm("embedded", "embeddings")]
        for index in range(self._config["num_hidden_layers"]):
            states.append(self._layer(states[-1], f"encoder.layer.{index}"))
        middle = self.op("Concat", *(states[at] for at in maxsim_layers(len(states) - 1)), axis=1)
        inputs: dict[str, Any] = {
            "embedded": (FLOAT, ["tokens", self._size]),
            "lengths": (INT32, ["rows"]),
            "padded": (INT64, ["rows", "width"]),
            "packed": (INT64, ["tokens", 2]),
        }
        return self.serialized(inputs, [states[-1], middle])

    def _layer(self, x: str, name: str) -> str:
        size, inner = self._size, self._config["intermediate_size"]
        integers = self._quantized(x)
        parts = (
            self._linear(integers, f"{name}.attention.self.{part}", size, size)
            for part in ("query", "key", "value")
        )
        mixed = self.op(
            "MultiHeadAttention",
            *[self.op("Gather", part, "padded") for part in parts],
            "",
            "lengths",
            domain=RUNTIME,
            num_heads=self._config["num_attention_heads"],
        )
        integers = self._quantized(self.op("GatherND", mixed, "packed"))
        added = self._linear(integers, f"{name}.attention.output.dense", size, size)
        x = self._norm(self.op("Add", x, added), f"{name}.attention.output")
        wide = self._linear(self._quantized(x), f"{name}.intermediate.dense", inner, size)
        integers = self._quantized(self.op("Gelu", wide, domain=RUNTIME))
        added = self._linear(integers, f"{name}.output.dense", size, inner)
        return self._norm(self.op("Add", x, added), f"{name}.output")

    def _quantized(self, x: str) -> tuple[str, str]:
        """The levels, and each token's largest magnitude."""
        peak = self.op("ReduceMax", self.op("Abs", x), axes=[1])
        step, zero = np.array(1 / _INPUT_LEVELS, np.float32), np.array(_INPUT_ZERO, np.uint8)
        return self.op("QuantizeLinear", self.op("Div", x, peak), step, zero), peak

    def _linear(self, x: tuple[str, str], name: str, outputs: int, inputs: int) -> str:
        levels, peak = x
        weight = self._read(f"{name}.weight", outputs, inputs).T
        steps = np.abs(weight).max(0).clip(1e-12) / _WEIGHT_LEVELS
        product = self.op(
            "MatMulIntegerToFloat",
            levels,
            np.round(weight / steps).astype(np.int8),
            np.array(1 / _INPUT_LEVELS, np.float32),
            steps,
            np.array(_INPUT_ZERO, np.uint8),
            domain=RUNTIME,
        )
        return self.op("Add", self.op("Mul", product, peak), self._read(f"{name}.bias", outputs))

    def _norm(self, x: str, name: str) -> str:
        gain, bias = (self._read(f"{name}.LayerNorm.{p}", self._size) for p in ("weight", "bias"))
        return self.op("LayerNormalization", x, gain, bias, epsilon=self._config["layer_norm_eps"])
