"""Turns a model's name into a folder on this machine."""

from pathlib import Path

from huggingface_hub import snapshot_download
from huggingface_hub.errors import LocalEntryNotFoundError

_FILES = ["*.json", "*.safetensors", "*.jinja", "*.txt", "*.model"]


class ModelError(Exception):
    """A model cannot be found or served. The message names it and says why."""


def model_folder(name: str) -> Path:
    """Return the folder `name`, or the hub model `name`, downloaded with progress if need be."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        return folder
    if folder.is_absolute() or name.startswith(".") or folder.exists():
        raise ModelError(f"model {name}: no such folder")
    try:
        return _cached(name) or Path(snapshot_download(name, allow_patterns=_FILES))
    except Exception as error:  # The hub client's errors have no common base.
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"model {name}: no such folder, and it could not be downloaded from the hub ({cause})"
        ) from error


def located(name: str, models_dir: Path | None) -> str:
    """With a folder from `skillyard fetch`, a hub name means the copy there, and never the hub."""
    if models_dir is None or Path(name).expanduser().is_dir():
        return name
    if not (models_dir / name).is_dir():
        raise ModelError(
            f"model {name}: it is not in {models_dir}; `skillyard fetch` puts it there"
        )
    return str((models_dir / name).absolute())


def _cached(name: str) -> Path | None:
    """Look on disk first, so that a machine with no network does not wait for the hub."""
    try:
        folder = Path(snapshot_download(name, allow_patterns=_FILES, local_files_only=True))
    except LocalEntryNotFoundError:
        return None
    return folder if any(folder.glob("*.safetensors")) else None
