"""Replays an encoder's pass. Python takes several times as long to launch it as a GPU to run it."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from transformers.modeling_outputs import BaseModelOutput

from skillyard_server.models.ops import Recorder

Shape = tuple[int, int]  # Rows, and their width.


class EncoderGraphs:
    """Stands in for a transformers model. A batch is padded to the smallest shape that holds it."""

    @torch.inference_mode()
    def __init__(self, network: Any, record: Recorder, shapes: Sequence[Shape]) -> None:
        self._network, config = network, network.config
        self._shapes = sorted(shapes, key=lambda shape: shape[0] * shape[1])
        self._inputs = {
            shape: torch.zeros(2, *shape, dtype=torch.long, device=network.device)
            for shape in shapes
        }
        for _, mask in self._inputs.values():
            mask[:, 0] = 1  # With no padding, transformers would leave the mask out of the pass.
        rows, width = self._shapes[-1]
        # The embedding's output, each layer's, and the final states.
        size = (config.num_hidden_layers + 2) * rows * width * config.hidden_size
        self._buffer = torch.empty(size, dtype=network.dtype, device=network.device)
        # The largest first, so that the others fit in the memory that it leaves.
        self._replays = {s: record(partial(self._forward, s)) for s in reversed(self._shapes)}

    def __call__(self, input_ids: Tensor, attention_mask: Tensor, **options: bool) -> Any:
        """The states are good until the next pass."""
        rows, width = input_ids.shape
        shape = next((s for s in self._shapes if rows <= s[0] and width <= s[1]), None)
        if shape is None:
            return self._network(input_ids=input_ids, attention_mask=attention_mask, **options)
        padding = (0, shape[1] - width, 0, shape[0] - rows)
        self._inputs[shape].copy_(functional.pad(torch.stack([input_ids, attention_mask]), padding))
        self._replays[shape]()
        *layers, final = self._states(shape)[:, :rows, :width]
        return BaseModelOutput(last_hidden_state=final, hidden_states=tuple(layers))

    def _forward(self, shape: Shape) -> None:
        ids, mask = self._inputs[shape]
        output = self._network(
            input_ids=ids, attention_mask=mask, output_hidden_states=True, use_cache=False
        )
        torch.stack([*output.hidden_states, output.last_hidden_state], out=self._states(shape))

    def _states(self, shape: Shape) -> Tensor:
        config = self._network.config
        size = torch.Size([config.num_hidden_layers + 2, *shape, config.hidden_size])
        return self._buffer[: size.numel()].view(size)
