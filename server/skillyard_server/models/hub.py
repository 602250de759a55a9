"""Turns a model's name into a folder on this machine that holds all of it."""

import contextlib
import json
import shutil
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from huggingface_hub import constants

from skillyard_server.models.files import LISTING, SECOND_COPY, defect
from skillyard_server.storage.cache import as_json, from_json, key_of, user_cache

_FILES = ["*.json", "*.safetensors", "*.jinja", "*.txt", "*.model"]


class ModelError(Exception):
    """A model cannot be found or served. The message names it and says why."""


def model_folder(name: str, *, encoder: bool = False) -> Path:
    """Return the folder `name`, or the hub model `name`, downloaded with progress if need be."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        if cause := defect(folder, encoder=encoder):
            raise ModelError(f"model {name}: {cause}; replace the folder with a whole copy")
        return folder
    if folder.is_absolute() or name.startswith(".") or folder.exists():
        raise ModelError(f"model {name}: no such folder")
    if known := _remembered(name, encoder):
        return known
    try:
        folder = _cached(name, encoder) or _snapshot(name, offline=False)
    except Exception as error:  # The hub client's errors have no common base.
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"model {name}: no such folder, and it could not be downloaded from the hub ({cause})"
        ) from error
    if cause := defect(folder, encoder=encoder, sizes=(sizes := _sizes(name))):
        raise ModelError(f"model {name}: {cause}; delete {folder.parents[1]} to download it again")
    if sizes:
        user_cache().put(_key(name), as_json([str(folder), sizes]))
    return folder


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except FileNotFoundError as error:
        raise ModelError(f"it has no {path.name}") from error
    except (OSError, ValueError) as error:
        raise ModelError(f"{path.name} cannot be read ({error})") from error
    if not isinstance(content, dict):
        raise ModelError(f"{path.name} is not a JSON object")
    return content


def located(name: str, models_dir: Path | None) -> str:
    """With a folder from `skillyard fetch`, a hub name means the copy there, and never the hub."""
    if models_dir is None or Path(name).expanduser().is_dir():
        return name
    if not (models_dir / name).is_dir():
        raise ModelError(
            f"model {name}: it is not in {models_dir}; `skillyard fetch` puts it there"
        )
    return str((models_dir / name).absolute())


def fetch(name: str, models_dir: Path, *, encoder: bool) -> Path:
    """Copies a hub model as plain files, which survive any way of carrying them, and lists them.

    A copy that is there is only checked. Half a model never has its name.
    """
    if Path(name).expanduser().is_dir():
        raise ModelError(f"{name} is a folder already; copy it as it is")
    target = models_dir / name
    if target.exists():
        return model_folder(str(target.absolute()), encoder=encoder)
    source, draft = model_folder(name, encoder=encoder), target.with_name(f".{target.name}.draft")
    try:
        shutil.rmtree(draft, ignore_errors=True)
        unread = shutil.ignore_patterns(SECOND_COPY)
        shutil.copytree(source, draft, ignore=unread, copy_function=shutil.copyfile)
        files = sorted(path for path in draft.rglob("*") if path.is_file())
        sizes = {path.relative_to(draft).as_posix(): path.stat().st_size for path in files}
        (draft / LISTING).write_text(json.dumps(sizes, indent=1))
        draft.rename(target)
    except OSError as error:
        raise ModelError(f"{target}: {error.strerror or error}") from error
    return target


def _remembered(name: str, encoder: bool) -> Path | None:
    """Where an earlier start found it, if that is still whole and the newest. To import the hub's
    client would add a tenth to a start."""
    if kept := user_cache().get(_key(name)):
        place, sizes = from_json(kept)
        folder = Path(place)
        with contextlib.suppress(OSError):
            newest = (folder.parents[1] / "refs" / "main").read_bytes() == folder.name.encode()
            return folder if newest and not defect(folder, encoder=encoder, sizes=sizes) else None
    return None


def _key(name: str) -> str:
    return key_of(name, constants.HF_HUB_CACHE, _FILES)


def _snapshot(name: str, *, offline: bool) -> Path:
    from huggingface_hub import snapshot_download

    return Path(
        snapshot_download(
            name, allow_patterns=_FILES, ignore_patterns=SECOND_COPY, local_files_only=offline
        )
    )


def _cached(name: str, encoder: bool) -> Path | None:
    """Look on disk first, so that a model that is in place costs no connection."""
    try:
        folder = _snapshot(name, offline=True)
    except FileNotFoundError:
        return None
    whole = not defect(folder, encoder=encoder, sizes=_sizes(name))
    return folder if whole and any(folder.glob("*.safetensors")) else None


def _sizes(name: str) -> dict[str, int] | None:
    """As the hub listed them. A program that downloads file by file leaves no listing."""
    from huggingface_hub import errors, get_cached_repo_tree

    try:
        listed = get_cached_repo_tree(name)
    except errors.CachedRepoTreeNotFoundError:
        return None
    wanted = (f for f in listed if any(fnmatch(f.path, each) for each in _FILES))
    return {f.path: f.size for f in wanted if not fnmatch(f.path, SECOND_COPY)}
