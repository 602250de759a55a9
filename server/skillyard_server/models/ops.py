"""Which code multiplies and attends: plain PyTorch, or a kernel that has passed its check."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor

from skillyard_server.models.attention import PackedAttention, Segment
from skillyard_server.models.elementwise import Elementwise
from skillyard_server.models.gptq import GptqLinear
from skillyard_server.models.weights import Linear

Product = Callable[[GptqLinear, Tensor], Tensor]
Attention = Callable[[int, Tensor, Tensor], Tensor]
# From a function of fixed tensors to one that does the same again.
Recorder = Callable[[Callable[[], None]], Callable[[], None]]

# Up to here a product is bound by reading its weights. `scripts/gpu-check` times both sides.
FEW_TOKENS = 128
# The sizes of pass that are recorded. A larger one takes the GPU longer than Python to launch.
GRAPH_TOKENS = (16, 32, 64, 96, 128, 160, *range(192, 1025, 64))
# The encoder's, as rows and their width. A query is a prompt of about 20 tokens and a sentence.
ENCODER_SHAPES = tuple((rows, width) for rows in (1, 2, 4, 8, 16, 32) for width in (32, 64))


@dataclass(frozen=True)
class Ops:
    few_tokens: Product = GptqLinear.__call__
    many_tokens: Product = GptqLinear.__call__
    attention: Callable[[Sequence[Segment], int, torch.device], Attention] = PackedAttention
    elementwise: Elementwise = field(default_factory=Elementwise)

    def multiply(self, layer: Linear, x: Tensor) -> Tensor:
        if isinstance(layer, GptqLinear):
            return (self.few_tokens if len(x) <= FEW_TOKENS else self.many_tokens)(layer, x)
        return layer(x)
