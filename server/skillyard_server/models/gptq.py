"""A linear layer whose 4-bit GPTQ weights stay packed."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.nn import functional

from skillyard_server.models.checkpoint import Checkpoint
from skillyard_server.models.config import Quantization
from skillyard_server.models.hub import ModelError


@dataclass(frozen=True)
class GptqLinear:
    """Holds the weights transposed, and sorted by group, so that scales apply by broadcasting.

    Unpacking puts all the low nibbles before all the high ones, which spares a pass over the
    weights to interleave them. The inputs, which are far fewer, are put in that `order` instead.
    """

    packed: Tensor  # uint8 [outputs, groups, group size / 2]
    zeros: Tensor  # int8 [outputs, groups]
    scales: Tensor  # [outputs, groups]
    order: Tensor  # [groups * group size]: the input that each unpacked column multiplies
    bias: Tensor | None  # [outputs]
    inputs: int
    shuffle: Tensor | None  # The input of each weight as it is packed; None where it is its own.

    @classmethod
    def load(
        cls,
        checkpoint: Checkpoint,
        name: str,
        shape: tuple[int, int],
        quantization: Quantization,
        bias: Tensor | None,
        device: torch.device,
        dtype: torch.dtype,
    ) -> Self:
        outputs, inputs = shape
        size = inputs if quantization.group_size == -1 else min(quantization.group_size, inputs)
        groups = -(-inputs // size)
        qweight = checkpoint.integers(f"{name}.qweight", inputs // 8, outputs).to(device)
        qzeros = checkpoint.integers(f"{name}.qzeros", groups, outputs // 8).to(device)
        scales = checkpoint.floats(f"{name}.scales", groups, outputs).to(device, dtype)
        if not scales.isfinite().all():
            raise ModelError(f"tensor {name}.scales holds values that are not finite")

        in_order = torch.arange(inputs, dtype=torch.int32) // size
        g_idx = in_order
        if quantization.desc_act or f"{name}.g_idx" in checkpoint:
            g_idx = checkpoint.integers(f"{name}.g_idx", inputs)
        order = g_idx.argsort(stable=True)
        if not g_idx[order].equal(in_order):
            raise ModelError(f"tensor {name}.g_idx does not describe groups of {size}")

        if quantization.zeros_less_one:
            # GPTQModel subtracts from the whole word, so a zero point of 0 borrows from the next.
            qzeros += 0x11111111
        zeros = _nibbles(qzeros.view(torch.uint8)).T
        packed = qweight.T.contiguous().view(torch.uint8)
        padding = groups * size - inputs
        if shuffled := bool(padding) or not g_idx.equal(in_order):
            # A short last group is filled with its zero point, which is a weight of 0.
            filler = zeros[:, -1:].expand(-1, padding)
            levels = torch.cat([_nibbles(packed)[:, order.to(device)], filler], dim=1)
            packed = levels[:, 0::2] | (levels[:, 1::2] << 4)
            order = functional.pad(order, (0, padding))
        return cls(
            packed.view(outputs, groups, size // 2),
            zeros.contiguous().view(torch.int8),
            scales.T.contiguous(),
            torch.cat([order[0::2], order[1::2]]).to(device),
            bias,
            inputs,
            order.to(device) if shuffled else None,
        )

    def in_order(self, x: Tensor) -> Tensor:
        """The inputs for a kernel, which unpacks the nibbles as they lie."""
        return x if self.shuffle is None else x.index_select(1, self.shuffle)

    def __call__(self, x: Tensor, outputs: slice | Tensor = slice(None)) -> Tensor:
        """[tokens, inputs] to [tokens, the chosen outputs], in the precision of `x`."""
        packed = self.packed[outputs].view(torch.int8)
        levels = packed.new_empty(len(packed), 2, *packed.shape[1:])
        torch.bitwise_and(packed, 15, out=levels[:, 0])
        torch.bitwise_right_shift(packed.view(torch.uint8), 4, out=levels.view(torch.uint8)[:, 1])
        levels -= self.zeros[outputs][:, None, :, None]
        weight = levels * self.scales[outputs].to(x.dtype)[:, None, :, None]
        bias = None if self.bias is None else self.bias[outputs].to(x.dtype)
        return functional.linear(x.index_select(1, self.order), weight.flatten(1), bias)


def _nibbles(packed: Tensor) -> Tensor:
    """uint8 [rows, n] to [rows, 2n], lowest nibble first."""
    return torch.stack([packed & 15, packed >> 4], dim=2).flatten(1)
