"""Puts a checkpoint's tensors on a device, as packed or dense layers."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from skillyard_server.models.checkpoint import Checkpoint
from skillyard_server.models.config import Quantization
from skillyard_server.models.gptq import GptqLinear
from skillyard_server.models.hub import ModelError


@dataclass(frozen=True)
class DenseLinear:
    weight: Tensor  # [outputs, inputs]
    bias: Tensor | None  # [outputs]

    def __call__(self, x: Tensor, outputs: slice | Tensor = slice(None)) -> Tensor:
        """[tokens, inputs] to [tokens, the chosen outputs], in the precision of `x`."""
        bias = None if self.bias is None else self.bias[outputs].to(x.dtype)
        return functional.linear(x, self.weight[outputs].to(x.dtype), bias)


Linear = DenseLinear | GptqLinear


@dataclass(frozen=True)
class WeightLoader:
    checkpoint: Checkpoint
    quantization: Quantization | None
    device: torch.device
    dtype: torch.dtype

    def norm(self, name: str, size: int) -> Tensor:
        return self.checkpoint.floats(f"{name}.weight", size).to(self.device, torch.float32)

    def table(self, name: str, tokens: int, size: int) -> Tensor:
        """A row for each token. It is a third of a 4-bit model, so it is never widened."""
        weight = self.checkpoint.floats(f"{name}.weight", tokens, size)
        narrower = min(self.dtype, weight.dtype, key=lambda dtype: dtype.itemsize)
        return weight.to(self.device, narrower)

    def head(self, name: str, tokens: int, size: int) -> Linear:
        if f"{name}.qweight" in self.checkpoint:
            return self.linear(name, tokens, size, biased=False)
        return DenseLinear(self.table(name, tokens, size), None)

    def linear(self, name: str, outputs: int, inputs: int, *, biased: bool) -> Linear:
        # AutoGPTQ also writes a bias of zeros for layers that have none; that one is not read.
        bias = self._dense(f"{name}.bias", outputs) if biased else None
        if f"{name}.weight" in self.checkpoint:  # A quantiser may leave some layers alone.
            return DenseLinear(self._dense(f"{name}.weight", outputs, inputs), bias)
        if self.quantization is not None:
            shape = (outputs, inputs)
            return GptqLinear.load(
                self.checkpoint, name, shape, self.quantization, bias, self.device, self.dtype
            )
        if f"{name}.qweight" in self.checkpoint:
            raise ModelError(
                "its weights are quantised, but neither config.json nor quantize_config.json "
                "says how"
            )
        raise ModelError(f"tensor {name}.weight is missing")

    def _dense(self, name: str, *shape: int) -> Tensor:
        return self.checkpoint.floats(name, *shape).to(self.device, self.dtype)
