"""Finds a folder's safetensors files, and reads floats from them without torch."""

import json
import math
import os
import weakref
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from skillyard_server.models.hub import ModelError, read_json
from skillyard_server.models.interface import Vectors

_FLOATS = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}  # numpy has no bfloat16.


def tensor_paths(folder: Path) -> dict[str, Path]:
    """The file that holds each tensor."""
    paths: dict[str, Path] = {}
    for path in _shards(folder):
        try:
            with safe_open(path, "np") as shard:
                names = shard.keys()
        except (SafetensorError, OSError) as error:
            raise ModelError(f"{path.name} is truncated or damaged ({error})") from error
        for name in names:
            if paths.setdefault(name, path) != path:
                raise ModelError(
                    f"{paths[name].name} and {path.name} both hold {name}, "
                    "so it is unclear which to load"
                )
    return paths


def check_shape(name: str, found: list[int], implied: list[int]) -> None:
    if found != implied:
        raise ModelError(
            f"tensor {name} has shape {found}, but the configuration implies {implied}"
        )


class StoredTensor:
    """It stays in its file. The library maps files, and mapped pages would count as our memory."""

    def __init__(self, paths: dict[str, Path], name: str, *shape: int) -> None:
        if name not in paths:
            raise ModelError(f"tensor {name} is missing")
        self._file, self._shape = os.open(paths[name], os.O_RDONLY), shape
        weakref.finalize(self, os.close, self._file)
        length = int.from_bytes(os.pread(self._file, 8, 0), "little")
        about = json.loads(os.pread(self._file, length, 8))[name]
        check_shape(name, about["shape"], [*shape])
        if about["dtype"] not in _FLOATS:
            raise ModelError(f"tensor {name} is {about['dtype']}, not a 16- or 32-bit float")
        self._type = np.dtype(_FLOATS[about["dtype"]])
        self._start: int = 8 + length + about["data_offsets"][0]

    def whole(self) -> Vectors:
        return self._read(0, math.prod(self._shape)).reshape(self._shape)

    def row(self, index: int) -> Vectors:
        if not 0 <= index < self._shape[0]:
            raise IndexError(f"there is no row {index}")
        return self._read(index * self._shape[1], self._shape[1])

    def _read(self, first: int, count: int) -> Vectors:
        size = self._type.itemsize
        content = os.pread(self._file, count * size, self._start + first * size)
        values = np.frombuffer(content, self._type, count)
        if self._type.kind == "u":
            return (values.astype(np.uint32) << 16).view(np.float32)
        return values.astype(np.float32)


def _shards(folder: Path) -> list[Path]:
    index = next(folder.glob("*.safetensors.index.json"), None)
    if index is not None:
        files = read_json(index).get("weight_map")
        if not isinstance(files, dict):
            raise ModelError(f"{index.name} has no weight_map")
        paths = sorted({folder / str(file) for file in files.values()})
        for path in paths:
            if not path.is_file():
                raise ModelError(f"shard {path.name} is missing")
        return paths
    if paths := sorted(folder.glob("*.safetensors")):
        return paths
    raise ModelError(
        "it has no .safetensors weights (.bin and .pt files are pickles, and are never loaded)"
    )
