"""Writes a small working pack for its user to change."""

import re
import shutil
from pathlib import Path

from skillyard_skills.pack.error import PackError
from skillyard_skills.pack.folder import MANIFEST

STARTER = Path(__file__).parents[1] / "packs" / "starter"


def scaffold(folder: Path) -> None:
    """The pack is named after the folder, which must be new or empty."""
    name = re.sub(r"[^\w.-]+", "-", folder.resolve().name).strip(".-")[:128] or STARTER.name
    try:
        if folder.exists() and any(folder.iterdir()):
            raise PackError(folder, "the folder is not empty; nothing was written")
        for source in STARTER.rglob("*"):
            if source.suffix in (".yaml", ".proto", ".py"):
                copy = folder / source.relative_to(STARTER)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, copy)  # Without its mode: an installed file may be locked.
        manifest = (STARTER / MANIFEST).read_text("utf-8").replace(STARTER.name, name, 1)
        (folder / MANIFEST).write_text(manifest, "utf-8")
    except OSError as error:
        raise PackError(folder, error.strerror) from error
