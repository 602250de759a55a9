"""The steps between a layer's matrix products, in plain PyTorch."""

import torch
from torch import Tensor
from torch.nn import functional


class Elementwise:
    def add_and_norm(self, states: Tensor, update: Tensor, weight: Tensor, eps: float) -> Tensor:
        """Adds to the float32 `states` in place, and returns their norm in the update's dtype."""
        states += update
        return functional.rms_norm(states, weight.shape, weight, eps).to(update.dtype)

    def rotate(
        self, queries: Tensor, keys: Tensor, values: Tensor, cos: Tensor, sin: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Queries, then keys and values [tokens, 2, key heads, size], in the values' dtype.

        The three inputs are [tokens, their heads, size]; `cos` and `sin` are [tokens, 1, size / 2].
        """

        def rotated(heads: Tensor) -> Tensor:
            a, b = heads.float().chunk(2, dim=2)
            return torch.cat([a * cos - b * sin, b * cos + a * sin], dim=2).to(values.dtype)

        return rotated(queries), torch.stack([rotated(keys), values], dim=1)

    def gated(self, gate: Tensor, up: Tensor) -> Tensor:
        """Overwrites `gate`."""
        return functional.silu(gate, inplace=True).mul_(up)
