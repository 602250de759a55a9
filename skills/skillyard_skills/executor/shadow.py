"""Shadow mode: the answer in place of a write, and how other processes learn of the mode."""

import contextlib
import fcntl
from collections.abc import Iterator
from pathlib import Path

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_skills.bindings.outcomes import not_started
from skillyard_skills.storage.private_files import private_folder

TOKEN_PREFIX = "shadow."
"""Of a confirmation that is issued in shadow mode. Its call is in that mode wherever it is sent."""


def shadowed() -> pb.ExecuteResponse:
    """A released SDK cannot word an outcome or a fault that it does not know, so neither is new."""
    answer = not_started(pb.FAULT_UNSPECIFIED, "nothing is written in shadow mode")
    answer.shadowed = True
    return answer


@contextlib.contextmanager
def shadow_lock(data_dir: Path, pack: str) -> Iterator[None]:
    """A server in shadow mode holds it. It ends with the process, however that ends."""
    path = _lock_file(data_dir, pack)
    private_folder(path.parent, data_dir)
    path.touch(0o600)
    with path.open() as file:
        fcntl.flock(file, fcntl.LOCK_SH)
        yield


def is_served_in_shadow(data_dir: Path, pack: str) -> bool:
    try:
        with _lock_file(data_dir, pack).open() as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _lock_file(data_dir: Path, pack: str) -> Path:
    return data_dir / "packs" / f"{pack}.shadow"
