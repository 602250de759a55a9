"""Files and folders that are their owner's alone. The umask stays as it is: a shared socket and
what handlers write elsewhere go by it."""

import contextlib
import fcntl
import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path

OWNER_FILE = "owner.token"
_OUR_NAMES = re.compile(r"sites|packs|cache|calibrations|\.?(journal\.(db|key)|owner\.token).*")


def make_private(path: Path) -> None:
    """It may be missing, on a read-only disk, or another user's, as a mounted volume is."""
    with contextlib.suppress(OSError):
        about = path.stat()
        if about.st_uid == os.geteuid() and about.st_mode & 0o077:
            path.chmod(stat.S_IMODE(about.st_mode) & ~0o077)


def make_output_private() -> None:
    """The files, if any, that standard output and standard error were sent to."""
    for descriptor in (1, 2):
        with contextlib.suppress(OSError):
            about = os.fstat(descriptor)
            if stat.S_ISREG(about.st_mode) and about.st_uid == os.geteuid():
                os.fchmod(descriptor, stat.S_IMODE(about.st_mode) & ~0o077)


def close_data_folder(data_dir: Path) -> None:
    """What is ours in it, and the folder itself unless it has other uses, as /tmp or a home has."""
    with contextlib.suppress(OSError):
        entries = list(data_dir.iterdir())
        ours = [entry for entry in entries if _OUR_NAMES.fullmatch(entry.name)]
        # An open token may have been read, and its mode is what gets it replaced.
        for entry in (entry for entry in ours if entry.name != OWNER_FILE):
            make_private(entry)
        if ours == entries and not data_dir.stat().st_mode & stat.S_ISVTX:
            make_private(data_dir)


def private_folder(path: Path, data_dir: Path) -> None:
    """Makes `path` in `data_dir`, and closes both."""
    for folder in (*reversed(path.parents), path):
        if folder.is_relative_to(data_dir):
            folder.mkdir(0o700, parents=True, exist_ok=True)
    close_data_folder(data_dir)
    make_private(path)


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Against other processes and threads that do the same. It cannot be nested."""
    with _opened(folder) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


@contextlib.contextmanager
def atomic_write(path: Path, mode: int = 0o600) -> Iterator[Path]:
    """An empty file, which gets the name `path` only when it is whole. Lock its folder first."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        draft.unlink(missing_ok=True)  # Of a process that was killed.
        draft.touch(mode, exist_ok=False)
        yield draft
        sync(draft)
        draft.replace(path)
        sync(path.parent)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def sync(path: Path) -> None:
    with _opened(path) as descriptor:
        os.fsync(descriptor)


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
