"""Float32 products on a CPU, by PyTorch's oneDNN, with the weights laid out for it once.

The plain product lays them out again at every call, which costs most when a pass has few tokens.
"""

import os
from dataclasses import dataclass

import torch
from torch import Tensor

from skillyard_server.models.decoder import Decoder
from skillyard_server.models.weights import DenseLinear

_USUAL_TOKENS = 512  # A hint for the layout, which then serves a pass of any size.
# Each size of pass compiles its own kernels, in about a millisecond each. PyTorch and oneDNN would
# both keep 1,024 of them, which come to 700 MB. They read these limits at their first product.
_KERNEL_CACHES = {"LRU_CACHE_CAPACITY": "64", "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "64"}


@dataclass(frozen=True)
class OneDnnLinear(DenseLinear):
    """Its `weight` is opaque: only `to_dense` can read it."""

    def __call__(self, x: Tensor, outputs: slice | Tensor = slice(None)) -> Tensor:
        y: Tensor = torch.ops.mkldnn._linear_pointwise(x, self.weight, self.bias, "none", [], "")
        return y[:, outputs]


def is_suited() -> bool:
    on_x86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    return on_x86 and torch.backends.mkldnn.is_available()


def use_onednn(decoder: Decoder) -> None:
    """Each matrix is replaced in turn, so that the weights are held once."""
    for variable, limit in _KERNEL_CACHES.items():
        os.environ.setdefault(variable, limit)
    for parts in map(vars, decoder.layers):
        for name, part in parts.items():
            if isinstance(part, DenseLinear):
                weight = torch.ops.mkldnn._reorder_linear_weight(part.weight, _USUAL_TOKENS)
                parts[name] = OneDnnLinear(weight, part.bias)
