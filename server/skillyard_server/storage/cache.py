"""Arrays that are slow to work out, kept on disk under a digest of all that they were made from.

An entry that is missing, damaged or cannot be written only costs the time to make it again.
"""

import contextlib
import hashlib
import json
import logging
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from platformdirs import user_cache_path
from safetensors import SafetensorError

from skillyard_skills.storage.private_files import atomic_write, locked

log = logging.getLogger("skillyard")

Arrays = Mapping[str, NDArray[Any]]

MAX_BYTES = 512 << 20  # Past this, the entries that were used longest ago are deleted.
_DIGEST = "digest"
_SOURCE_FILES = (".proto", ".py", ".txt", ".yaml")


@dataclass(frozen=True)
class Cache:
    folder: Path | None = None
    """With none, nothing is kept."""

    def made(self, key: str, make: Callable[[], Arrays]) -> Arrays:
        if (arrays := self.get(key)) is None:
            self.put(key, arrays := make())
        return arrays

    def texts(self, key: str, make: Callable[[], list[str]]) -> list[str]:
        return list(from_json(self.made(key, lambda: as_json(make()))))

    def get(self, key: str) -> Arrays | None:
        if not self.folder:
            return None
        try:
            arrays = safetensors.numpy.load_file(self.folder / key)
            digest = arrays.pop(_DIGEST).tobytes()
        except (OSError, SafetensorError, KeyError, TypeError):  # The last is for an unknown dtype.
            return None
        with contextlib.suppress(OSError):
            os.utime(self.folder / key)
        return arrays if digest == _digest(key, arrays) else None

    def put(self, key: str, arrays: Arrays) -> None:
        if not self.folder:
            return
        whole = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        whole[_DIGEST] = np.frombuffer(_digest(key, whole), np.uint8)
        content = safetensors.numpy.save(whole)
        try:
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            with locked(self.folder):
                _make_room(self.folder, MAX_BYTES - len(content))
                with atomic_write(self.folder / key) as draft:
                    draft.write_bytes(content)
        except OSError as error:
            _warn_once(self.folder, error.strerror)


NO_CACHE = Cache()


@dataclass(frozen=True)
class PackCache:
    """A cache as the loader of packs takes it."""

    cache: Cache

    def get(self, sources: object) -> Any:
        arrays = self.cache.get(self._key(sources))
        return from_json(arrays) if arrays else None

    def put(self, sources: object, value: object) -> None:
        self.cache.put(self._key(sources), as_json(value))

    def _key(self, sources: object) -> str:
        return key_of(code_of("skillyard_skills.pack", "skillyard_protos"), sources)


def user_cache() -> Cache:
    return Cache(user_cache_path("skillyard") / "built")


def key_of(*sources: object) -> str:
    """Each source is an array, or has a `repr` that says all about it."""
    digest = hashlib.sha256(code_of(__package__).encode())
    for source in sources:
        if isinstance(source, np.ndarray):
            digest.update(np.ascontiguousarray(source).data)
            source = source.shape, source.dtype.str
        digest.update(repr(source).encode())
    return digest.hexdigest()[:32]


@cache
def code_of(*packages: str) -> str:
    """A digest of their files, as a source. A version would not change with each edit."""
    digest = hashlib.sha256(np.__version__.encode())
    for package in packages:
        for folder, _, names in sorted(os.walk(str(files(package)))):
            for name in sorted(n for n in names if n.endswith(_SOURCE_FILES)):
                digest.update(Path(folder, name).read_bytes())
    return digest.hexdigest()


def as_json(value: object) -> Arrays:
    return {"json": np.frombuffer(json.dumps(value).encode(), np.uint8)}


def from_json(arrays: Arrays) -> Any:
    return json.loads(arrays["json"].tobytes())


def _digest(key: str, arrays: Arrays) -> bytes:
    return key_of(key, *(part for name in sorted(arrays) for part in (name, arrays[name]))).encode()


@cache
def _warn_once(folder: Path, cause: str | None) -> None:
    log.warning("%s cannot be written (%s), so the next start will be no quicker.", folder, cause)


def _make_room(folder: Path, room: int) -> None:
    entries = [(path.stat(), path) for path in folder.iterdir()]
    for about, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
        if (room := room - about.st_size) < 0:
            path.unlink()
