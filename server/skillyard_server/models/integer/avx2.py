"""Products by our own kernel, for processors with AVX2 and no instruction for 8-bit dot products.

There, ONNX Runtime's kernel reaches about half of what the processor can do. The decoder around the
products is the plain one.
"""

import copy
import ctypes
import functools
import math
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Self

import torch
from torch import Tensor
from torch.nn import functional

from skillyard_server.models.decoder import Decoder
from skillyard_server.models.gptq import GptqLinear
from skillyard_server.models.weights import DenseLinear, Linear

_STRIP, _RUN = 16, 32  # As in the kernel.
_HEAD_GROUP = 128
_COMPILE = "cc -O3 -mavx2 -mfma -ffp-contract=off -fopenmp -shared -fPIC"


def is_suited() -> bool:
    return torch.backends.cpu.get_cpu_capability() == "AVX2"


@functools.cache
def _kernel() -> Callable[..., None]:
    """Compiling takes a second, and leaves no file that a later start would have to trust."""
    with tempfile.TemporaryDirectory() as scratch:
        source, library = Path(__file__).with_suffix(".c"), f"{scratch}/avx2.so"
        subprocess.run([*_COMPILE.split(), source, "-o", library], check=True, capture_output=True)
        multiply = ctypes.CDLL(library).multiply
    multiply.argtypes = [ctypes.c_void_p] * 7 + [ctypes.c_long] * 4
    return multiply


class Avx2Linear:
    def __init__(
        self,
        packed: Tensor,
        scales: Tensor,
        zeros: Tensor,
        order: Tensor | None,
        bias: Tensor | None,
    ) -> None:
        """As a `GptqLinear` holds them, with its `shuffle` as the `order`."""
        self._outputs, groups, half = packed.shape
        self._inputs, self._group = 2 * half * groups, 2 * half
        if self._group % _RUN:
            raise ValueError(f"it needs a group size that is a multiple of {_RUN}")
        self._multiply, self._order, self._bias = _kernel(), order, bias
        self._weights = [
            functional.pad(part, (0, 0, 0, -self._outputs % _STRIP))
            .unflatten(0, (-1, _STRIP))
            .mT.contiguous()
            for part in (packed.flatten(1).view(torch.int32), scales.float(), zeros.float())
        ]

    @classmethod
    def of(cls, layer: Linear) -> Self:
        if isinstance(layer, DenseLinear):
            return cls._in_eight_bits(layer)
        return cls(layer.packed, layer.scales, layer.zeros, layer.shuffle, layer.bias)

    @classmethod
    def _in_eight_bits(cls, layer: DenseLinear) -> Self:
        """Each input comes twice: for the weights' high four bits, and for their low four."""
        inputs = layer.weight.shape[1]
        packed, scales = [], []
        for rows in layer.weight.split(1024):
            groups = rows.float().unflatten(1, (-1, math.gcd(inputs, _HEAD_GROUP)))
            step = groups.abs().amax(2).clamp(min=1e-12) / 127
            levels = (groups / step[..., None] + 128).round().to(torch.uint8)
            nibbles = torch.cat([levels >> 4, levels & 15], dim=1)
            packed.append(nibbles[..., 0::2] | nibbles[..., 1::2] << 4)
            scales.append(torch.cat([16 * step, step], dim=1))
        joined = torch.cat(scales)
        zeros = torch.tensor([8, 0]).repeat_interleave(joined.shape[1] // 2).expand_as(joined)
        return cls(torch.cat(packed), joined, zeros, torch.arange(inputs).repeat(2), layer.bias)

    def __call__(self, x: Tensor) -> Tensor:
        x = (x if self._order is None else x.index_select(1, self._order)).float().contiguous()
        tokens, inputs = x.shape
        assert inputs == self._inputs  # The kernel would read past the end.
        padded = _STRIP * len(self._weights[0])
        levels = x.new_empty(x.shape, dtype=torch.int8)
        rounding, out = x.new_empty(2, tokens, inputs // self._group), x.new_empty(tokens, padded)
        addresses = (tensor.data_ptr() for tensor in (x, *self._weights, levels, rounding, out))
        self._multiply(*addresses, tokens, inputs, padded, self._group)
        out = out if padded == self._outputs else out[:, : self._outputs].contiguous()
        return out if self._bias is None else out.add_(self._bias)


def avx2_decoder(decoder: Decoder) -> Decoder:
    """It shares none of the packed weights, so that `decoder` can drop them."""
    fast = copy.copy(decoder)
    fast.layers = [copy.copy(layer) for layer in decoder.layers]
    for layer in fast.layers:
        parts = vars(layer)
        parts |= {name: Avx2Linear.of(p) for name, p in parts.items() if isinstance(p, GptqLinear)}
    return fast
