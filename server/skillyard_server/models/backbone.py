"""An encoder's network as transformers runs it: the plain path, for any architecture."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import torch
from huggingface_hub.utils.tqdm import enable_progress_bars
from torch import Tensor
from transformers import AutoModel, logging

from skillyard_server.models.interface import Rows, Vectors
from skillyard_server.models.maxsim import maxsim_layers

# Rows share a forward pass while padding adds at most this many tokens to the shortest. A GPU pays
# for each pass, and hardly for padding.
_MAX_PADDING = {"cpu": 8, "cuda": 64}


class PlainBackbone:
    def __init__(self, folder: Path, where: str) -> None:
        device = torch.device(where)
        logging.disable_progress_bar()
        enable_progress_bars()  # The line above turns off those of downloads too.
        dtype = torch.float32 if device.type == "cpu" else torch.bfloat16
        network, report = AutoModel.from_pretrained(folder, dtype=dtype, output_loading_info=True)
        # transformers fills a missing tensor with random numbers. The pooler's is never used.
        if missing := sorted(n for n in report["missing_keys"] if not n.startswith("pooler.")):
            raise ValueError(f"tensor {missing[0]} is missing")
        self.network = network.to(device).eval()
        self._device = device
        # On the default stream, a sentence would wait for the language model's whole batch.
        self.stream = torch.cuda.Stream(device, priority=-1) if device.type == "cuda" else None

    def __call__(self, rows: Rows) -> tuple[Vectors, Vectors]:
        groups: list[list[Sequence[int]]] = []
        for row in rows:
            if not groups or len(row) - len(groups[-1][0]) > _MAX_PADDING[self._device.type]:
                groups.append([])
            groups[-1].append(row)
        with torch.cuda.stream(self.stream) if self.stream else nullcontext():
            final, middle = zip(*map(self._run, groups), strict=True)
        return np.concatenate(final), np.concatenate(middle)

    @torch.inference_mode()
    def _run(self, rows: Rows) -> tuple[Vectors, Vectors]:
        width = max(map(len, rows))
        ids = torch.tensor([[*row, *[0] * (width - len(row))] for row in rows])
        real = torch.arange(width) < torch.tensor([[len(row)] for row in rows])
        final, middle = states_of(self.network, ids, real, self._device)
        return final.numpy(), middle.numpy()


def states_of(
    network: Any, ids: Tensor, real: Tensor, device: torch.device
) -> tuple[Tensor, Tensor]:
    """As a `Backbone`, from padded [rows, width]. What goes in and comes out is on the CPU."""
    output = network(
        input_ids=ids.to(device), attention_mask=real.long().to(device), output_hidden_states=True
    )
    layers = output.hidden_states
    middle = torch.cat([layers[at] for at in maxsim_layers(len(layers) - 1)], -1)
    return output.last_hidden_state.cpu()[real].float(), middle.cpu()[real].float()
