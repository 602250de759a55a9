"""Merges the pack's folder, which people edit, with the registry, which people publish to."""

import contextlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from skillyard_protos.v1.comparison_pb2 import Comparison
from skillyard_server.registry.edits import changes_since, merged, name_of
from skillyard_server.registry.restrictions import restricted_as, still_disabled
from skillyard_server.registry.store import (
    CALIBRATION,
    Registry,
    Snapshot,
    State,
    differing,
    digests_of,
    file_version,
)
from skillyard_server.release.calibration import Calibration
from skillyard_skills.pack import Files, Pack, PackError, revised
from skillyard_skills.pack.document import text_of
from skillyard_skills.pack.folder import MANIFEST
from skillyard_skills.pack.model import digest
from skillyard_skills.pack.schema import Manifest


@dataclass(frozen=True)
class FolderMerge:
    """The stable release, with what is new since the last start: edits, and a calibration."""

    state: State
    stable: Snapshot | None
    snapshot: Snapshot
    pack: Pack
    digests: Mapping[str, str]
    """What the state's `folder` becomes."""
    comparison: Comparison | None = None
    """What the gate found in the folder's edits, if they have been through it."""
    blocked: Sequence[str] = ()
    """The files whose edits failed it."""
    held: Collection[str] = ()
    """The files whose edits were not tried: refused before, or at odds with what was published."""
    needs_force: bool = False
    """Whether `publish` would not offer those without `--force`."""

    def published(self) -> Pack | None:
        """The stable release, but for the edits without which it no longer fits the folder.

        Contracts and bindings come from the folder alone, so a card goes when they have gone.
        """
        if not self.stable:
            return None
        old, new = self.stable.pack_files, self.pack.files
        # Where an error names no edited file, the likeliest to mend it comes first.
        edited = sorted(differing(old, new), key=lambda path: (path != MANIFEST, path in old))
        held = [path for path in edited if self.pack.code or path in new]
        while held:
            files = {path: text for path, text in new.items() if path not in held}
            try:
                pack = revised(self.pack, files | {p: old[p] for p in held if p in old})
            except PackError as error:
                fault = str(error).removeprefix(f"{self.pack.path.name}: ")
                at_fault = (path for path in held if fault.startswith((path, f"{name_of(path)}:")))
                held.remove(next(at_fault, held[0]))
                continue
            if not (unbound := _unbound(old, pack, self.pack).intersection(held)):
                return pack
            held = [path for path in held if path not in unbound]
        return self.pack

    def keeping(self, published: Pack) -> "FolderMerge":
        """Without the edits. They still count as unread, so the next start tries them again."""
        published = restricted_as(published, self.pack)
        assert self.stable
        blocked = differing(published.files, self.pack.files)
        unread = _unread(self.digests, self.state, blocked)
        return replace(
            self,
            snapshot=self.snapshot.with_pack(published),
            pack=published,
            digests=_rebased(unread, self.stable, published, blocked),
            blocked=blocked,
        )

    def with_calibration(self, calibration: Calibration | None) -> "FolderMerge":
        """Once it has been taken in, it does not undo a rollback or what is learned later."""
        text = calibration.text() if calibration else ""
        if not text or digest(text) == self.state.folder.get(CALIBRATION):
            return self
        snapshot = Snapshot({**self.snapshot.files, CALIBRATION: text}, self.snapshot.models)
        return replace(self, snapshot=snapshot, digests={**self.digests, CALIBRATION: digest(text)})


def merge_folder(registry: Registry, folder: Pack, *, folder_wins: bool = False) -> FolderMerge:
    """A `folder` with no skills is one whose cards could not be read. It changes none."""
    state, on_disk = registry.state(), folder.files if folder.entries else {}
    if not state.stable:
        return FolderMerge(state, None, Snapshot(on_disk, {}), folder, digests_of(on_disk))
    stable = registry.snapshot(state.stable)
    unread = set() if folder.entries else set(state.folder)
    digests = _unread(digests_of(on_disk), state, {*unread, CALIBRATION})
    changes = [each for each in changes_since(state.folder, on_disk) if each.path not in unread]
    new = {c.path for c in changes if stable.files.get(c.path) != on_disk.get(c.path)}
    held = {path for path in new if file_version(path, on_disk.get(path)) in state.refused}
    conflicts = merged(stable.files, changes)[1]
    held |= set(conflicts)
    files, _ = merged(stable.pack_files, (change for change in changes if change.path not in held))
    if folder_wins:
        files, _ = merged(
            files, (c for c in changes_since(digests_of(files), on_disk) if c.path in held)
        )
    else:
        digests = _unread(digests, state, held)
    try:
        pack = revised(folder, files)
    except PackError as error:
        if not (folder_wins and folder.entries):
            raise PackError(
                f"release {state.stable} no longer fits {folder.path}",
                f"{error}. `skillyard up --override REASON` takes the folder as it is",
            ) from error
        return FolderMerge(state, stable, stable.with_pack(folder), folder, digests)
    if folder_wins and held:  # The folder's text knows nothing of `skills disable`.
        with contextlib.suppress(PackError):
            unbound = replace(folder, mounts={})  # A tool's text may not fit its new operation.
            pack = still_disabled(pack, revised(unbound, stable.pack_files), held)
    # An edit that has to wait restricts its skill all the same, if its own card can be read.
    waiting = (unread if folder_wins else unread | held) & pack.files.keys()
    for path in waiting:
        with contextlib.suppress(PackError, OSError):
            text = on_disk.get(path, "") if folder.entries else text_of(folder.path / path)
            if digest(text) != state.folder.get(path):
                pack = restricted_as(pack, revised(pack, {**pack.files, path: text}))
    digests = _rebased(digests, stable, pack, waiting)
    merge = FolderMerge(state, stable, stable.with_pack(pack), pack, digests)
    if folder_wins or not held:
        return merge
    known = {each for _, each in registry.versions()}
    rolled_back = any(digest(on_disk.get(path)) in known for path in held)
    return replace(merge, held=held, needs_force=bool(conflicts) or rolled_back)


def _rebased(
    digests: Mapping[str, str], stable: Snapshot, pack: Pack, waiting: Iterable[str]
) -> dict[str, str]:
    """A restriction that was taken from a waiting edit is no other editor's change to its file."""
    own = (p for p in waiting if p in pack.files and digests.get(p) == digest(stable.files.get(p)))
    return {**digests, **{path: digest(pack.files[path]) for path in own}}


def _unread(digests: Mapping[str, str], state: State, paths: Iterable[str]) -> dict[str, str]:
    kept = {path: state.folder.get(path, "") for path in paths}
    return {path: each for path, each in {**digests, **kept}.items() if each}


def _unbound(stable: Files, published: Pack, edited: Pack) -> set[str]:
    """The files of the cards whose bindings have left the folder, and of those with their RPCs."""
    if not edited.code:
        return set()
    try:
        bound = Manifest.parse(stable[MANIFEST], Path(MANIFEST)).bindings
    except PackError:  # It is past a limit that was set after it was stored.
        return set()
    left = bound.keys() - edited.code.bindings.keys()
    methods = {entry.skill.method for skill, entry in published.entries.items() if skill in left}
    entries = (*published.entries.values(), *edited.entries.values())
    return {entry.file for entry in entries if entry.skill.method in methods}


def base_after_publishing(
    taken: Mapping[str, str], on_disk: Files, published: Files
) -> dict[str, str]:
    """A file that has been published counts as taken, so that its next edit is no conflict."""
    paths = {*taken, *on_disk} - {CALIBRATION}
    same = {p: digest(on_disk.get(p)) for p in paths if on_disk.get(p) == published.get(p)}
    return {path: each for path, each in {**taken, **same}.items() if each}
