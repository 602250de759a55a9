"""Reads a pack folder or a tools file."""

import contextlib
import logging
from collections.abc import Iterator
from pathlib import Path

from skillyard_skills.pack.entities import check_refresh_controls
from skillyard_skills.pack.error import PackError
from skillyard_skills.pack.folder import folder_files, load_folder, with_cards
from skillyard_skills.pack.model import Entry, Files, Pack
from skillyard_skills.pack.tool_lists import listing
from skillyard_skills.pack.tools import load_tools, with_tables, with_tools

__all__ = [
    "PLANT",
    "Entry",
    "Files",
    "Pack",
    "PackError",
    "load_and_warn",
    "load_pack",
    "read_files",
    "revised",
]

log = logging.getLogger("skillyard")

PLANT = Path(__file__).parents[1] / "packs" / "plant"


def load_pack(path: Path, files: Files | None = None) -> Pack:
    """Loading runs none of the pack's code. With `files`, a folder's own cards are not read."""
    with _reading(path):
        return _usable(load_folder(path, files) if path.is_dir() else load_tools(path), path)


def load_and_warn(path: Path) -> Pack:
    """For the one place in a process where a person can hear of the pack's warnings."""
    pack = load_pack(path)
    for warning in pack.warnings:
        log.warning("%s: %s", path.name, " ".join(warning.split()))
    return pack


def read_files(path: Path) -> Files:
    """What would be the pack's `files`, unchecked."""
    with _reading(path):
        return folder_files(path) if path.is_dir() else listing(path).files


def revised(pack: Pack, files: Files) -> Pack:
    """`pack` with other files. Its contracts, bindings and tables stay, whatever the files say."""
    if files == pack.files:
        return pack
    if pack.code:
        new = with_cards(pack, files, Path())
    else:
        new = with_tools(pack.path, files, pack.path.name, pack.mounts)
        new = with_tables(new, pack.sources, pack.tables, pack.path.name)
    if not new.entries:
        raise PackError("the pack would have no skill")
    check_refresh_controls(new.sources, new.skills)
    return _usable(new, new.path.name)


def _usable(pack: Pack, *place: object) -> Pack:
    if pack.entries and not pack.routed:
        raise PackError(*place, "every skill is internal, so nobody could ask for any")
    return pack


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PackError(error.filename or path, error.strerror or str(error)) from error
