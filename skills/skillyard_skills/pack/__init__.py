"""Reads a pack folder or a tools file."""

from pathlib import Path

from skillyard_skills.pack.error import PackError
from skillyard_skills.pack.folder import load_folder
from skillyard_skills.pack.model import Entry, Pack
from skillyard_skills.pack.tools import load_tools

__all__ = ["PLANT", "Entry", "Pack", "PackError", "load_pack"]

PLANT = Path(__file__).parents[1] / "packs" / "plant"


def load_pack(path: Path) -> Pack:
    """Loading runs none of the pack's code."""
    try:
        return load_folder(path) if path.is_dir() else load_tools(path)
    except OSError as error:
        raise PackError(error.filename or path, error.strerror or str(error)) from error
