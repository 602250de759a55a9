"""Writes a new, private file, and never over another."""

import contextlib
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import BinaryIO

from skillyard import InvalidRequestError
from skillyard_server.evaluation.text import one_line

_NAME_BYTES = 200  # File systems take 255.
_SUFFIX = 16


@contextlib.contextmanager
def new_file(path: Path) -> Iterator[BinaryIO]:
    """If the body fails, nothing is left."""
    try:
        path.touch(0o600, exist_ok=False)
        try:
            with path.open("wb") as file:
                yield file
        except BaseException:
            path.unlink()
            raise
    except OSError as error:
        raise InvalidRequestError(f"{path}: {error.strerror}") from error


def free_path(folder: Path, name: str) -> Path:
    """For a name that a skill chose. It is in `folder`, is not hidden, and passes for no flag."""
    plain = Path(re.sub(r"[/\\]", "_", one_line(name)).lstrip(".- ") or "file")
    suffix = plain.suffix if len(plain.suffix.encode()) <= _SUFFIX else ""
    stem = plain.name.removesuffix(suffix).encode()[:_NAME_BYTES].decode(errors="ignore")
    paths = (folder / f"{stem}{f' ({n})' * (n > 1)}{suffix}" for n in count(1))
    return next(path for path in paths if not (path.is_symlink() or path.exists()))
