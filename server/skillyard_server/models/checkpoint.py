"""Reads a folder's safetensors files, one tensor at a time."""

from pathlib import Path

import torch
from safetensors import safe_open

from skillyard_server.models.hub import ModelError
from skillyard_server.models.shards import check_shape, tensor_paths


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        self.paths = tensor_paths(folder)

    def __contains__(self, name: str) -> bool:
        return name in self.paths

    def floats(self, name: str, *shape: int) -> torch.Tensor:
        tensor = self._read(name, shape)
        if tensor.dtype not in (torch.float16, torch.bfloat16, torch.float32):
            raise ModelError(f"tensor {name} is {tensor.dtype}, not a 16- or 32-bit float")
        return tensor

    def integers(self, name: str, *shape: int) -> torch.Tensor:
        tensor = self._read(name, shape)
        if tensor.dtype != torch.int32:
            raise ModelError(f"tensor {name} is {tensor.dtype}, not torch.int32")
        return tensor

    def tensor(self, name: str) -> torch.Tensor:
        if name not in self.paths:
            raise ModelError(f"tensor {name} is missing")
        # A tensor left mapped would keep its shard resident, and change with the file.
        with safe_open(self.paths[name], "pt") as shard:
            tensor: torch.Tensor = shard.get_tensor(name).clone()
        return tensor

    def _read(self, name: str, shape: tuple[int, ...]) -> torch.Tensor:
        tensor = self.tensor(name)
        check_shape(name, [*tensor.shape], [*shape])
        return tensor
