"""Joins the pack's folder, which people edit, with the registry, which people publish to."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass

from skillyard_server.calibration.stored import Calibration
from skillyard_server.registry.edits import changes_since, merged
from skillyard_server.registry.store import CALIBRATION, Registry, Snapshot, State, mark
from skillyard_skills.pack import Files, Pack, PackError, revised
from skillyard_skills.pack.model import digest

log = logging.getLogger("skillyard")


@dataclass(frozen=True)
class Joined:
    """The stable release, with what has changed in the folder since it was last read."""

    state: State
    stable: Snapshot | None
    snapshot: Snapshot
    pack: Pack
    digests: Mapping[str, str]
    """What the state's `folder` becomes."""


def join(
    registry: Registry, folder: Pack, calibration: Calibration | None, *, folder_wins: bool = False
) -> Joined:
    state, on_disk = registry.state(), dict(folder.files)
    on_disk |= {CALIBRATION: calibration.text()} if calibration else {}
    digests = digests_of(on_disk)
    if not state.stable:
        return Joined(state, None, Snapshot(on_disk, {}), folder, digests)
    stable = registry.snapshot(state.stable)
    changes = changes_since(state.folder, on_disk)
    new = {c.path for c in changes if stable.files.get(c.path) != on_disk.get(c.path)}
    held = {path for path in new if mark(path, on_disk.get(path)) in state.refused}
    held |= set(merged(stable.files, changes)[1])
    files, _ = merged(stable.files, (change for change in changes if change.path not in held))
    if folder_wins:
        files, _ = merged(
            files, (c for c in changes_since(digests_of(files), on_disk) if c.path in held)
        )
    elif held:
        log.warning(
            "The folder's %s was blocked, rolled back or also changed by publishing, so the "
            "published text is kept. `skillyard publish FOLDER --force` offers the folder's.",
            ", ".join(sorted(held)),
        )
        kept = {path: state.folder.get(path, "") for path in held}
        digests = {path: each for path, each in (digests | kept).items() if each}
    recalibrated = files.get(CALIBRATION) not in (None, stable.files.get(CALIBRATION))
    snapshot = Snapshot(files, stable.models, None if recalibrated else stable.fitted)
    try:
        return Joined(state, stable, snapshot, revised(folder, snapshot.pack_files), digests)
    except PackError as error:
        if not folder_wins:
            raise PackError(
                f"release {state.stable} no longer fits {folder.path}",
                f"{error}. `skillyard up --override REASON` takes the folder as it is",
            ) from error
    return Joined(state, stable, Snapshot(on_disk, stable.models), folder, digests)


def digests_of(files: Files) -> dict[str, str]:
    return {path: digest(text) for path, text in files.items()}


def agreed(taken: Mapping[str, str], on_disk: Files, published: Files) -> dict[str, str]:
    """A file that has been published counts as taken, so that its next edit is no conflict."""
    paths = {*taken, *on_disk} - {CALIBRATION}
    same = {p: digest(on_disk.get(p)) for p in paths if on_disk.get(p) == published.get(p)}
    return {path: each for path, each in {**taken, **same}.items() if each}
