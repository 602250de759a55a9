"""A pack on the editor's own disk: what has been edited in it, and bringing it up to date."""

import contextlib
import json
from dataclasses import dataclass
from pathlib import Path

from skillyard import ConflictError, InvalidRequestError
from skillyard_protos.v1.registry_pb2 import FileChange, GetPackResponse
from skillyard_protos.values import from_struct
from skillyard_server.registry.base_note import BaseNote
from skillyard_server.registry.edits import changes_since, name_of, names_of
from skillyard_server.registry.restrictions import still_disabled
from skillyard_server.registry.store import digests_of
from skillyard_skills.pack import Files, PackError, load_and_warn, read_files, revised
from skillyard_skills.pack.calendar import CALENDAR_FILE, CalendarKeys
from skillyard_skills.pack.model import digest
from skillyard_skills.pack.mounts import SERVERS
from skillyard_skills.pack.operations import APIS
from skillyard_skills.pack.tool_lists import listing, read_json, tool_text
from skillyard_skills.pack.tools import ENTITIES
from skillyard_skills.storage.private_files import make_private


@dataclass(frozen=True)
class Checkout:
    path: Path
    served: GetPackResponse

    def changes(self, *, force: bool, reload: bool = False) -> tuple[Files, list[FileChange]]:
        """Its files, and what its editor did. With `force`, all that differs from the server's."""
        pack = load_and_warn(self.path)
        if bool(pack.code) != bool(self.served.code_digests):
            kind = "a pack folder" if self.served.code_digests else "a tools file"
            raise InvalidRequestError(f"the server runs {kind}, and {self.path} is not one")
        own = pack.code.digests if pack.code and not reload else {}
        if other := [path for path in own if own[path] != self.served.code_digests.get(path)]:
            raise InvalidRequestError(
                f"{', '.join(other[:3])} is not what the server has loaded. Contracts and code "
                "come from the server's own folder: put them there, and publish with --reload"
            )
        if force:
            with contextlib.suppress(PackError):  # The served cards may not fit new contracts.
                pack = still_disabled(pack, revised(pack, dict(self.served.files)), pack.files)
        known = self._bases().get(self.served.registry, self.served.folder_digests)
        changes = changes_since(digests_of(self.served.files) if force else known, pack.files)
        if not (force or self.served.registry in self._bases()):
            self._check_not_behind(changes)
        for change in changes:  # pack.yaml may have been exported with newer bindings.
            if change.base_digest == digest(self.served.files.get(change.path)):
                change.base_digest = self.served.digests.get(change.path, "")
        return pack.files, changes

    def _check_not_behind(self, changes: list[FileChange]) -> None:
        """With no note, an old copy of a card would pass for an edit, and undo someone's work."""
        known = set(self.served.known_digests)
        for change in changes:
            if digest(change.text) in known - {self.served.digests.get(change.path)}:
                raise ConflictError(
                    f"{name_of(change.path)} is as an earlier release had it. `skillyard export` "
                    "brings this copy up to date, and --force publishes it as it is"
                )

    def note(self, files: Files) -> None:
        BaseNote(self.path).write(self.served.registry, digests_of(files))

    def write(self, *, force: bool) -> None:
        """Brings it up to the server's release. Contracts, code and tables that are here stay."""
        files, path = dict(sorted(self.served.files.items())), self.path
        is_folder = bool(self.served.code_digests)
        present = path.is_file() or (path / "pack.yaml").exists()
        here = read_files(path) if present else {}
        base = self._bases().get(self.served.registry, self.served.folder_digests)
        known = set(self.served.known_digests)  # An earlier version can be had again.
        edited = [
            p
            for p, text in here.items()
            if text != files.get(p) and digest(text) not in known | {base.get(p)}
        ]
        if not force and (
            edited or (not present and path.is_dir() and any(path.glob("[!.]*/*.yaml")))
        ):
            what = names_of(edited) or "its files"
            raise InvalidRequestError(
                f"{path}: this would overwrite {what}; publish first, or give --force"
            )
        try:
            if is_folder:
                path.mkdir(parents=True, exist_ok=True)
                if not any(path.iterdir()):  # A copy in use keeps the mode that it was given.
                    make_private(path)
                self._write_folder(files, here)
            else:
                calendar = json.loads(files.pop(CALENDAR_FILE, "{}"))
                tools, around = [*map(json.loads, files.values())], read_json(path) if here else {}
                tools += [tool for tool, _ in listing(path).left_out] if here else []
                own = around if any(key in around for key in (SERVERS, APIS, ENTITIES)) else {}
                others = {key: own[key] for key in own if key not in CalendarKeys.model_fields}
                if self.served.entities:
                    others[ENTITIES] = from_struct(self.served.entities)
                kept = others | calendar | {"tools": tools} if others or calendar else tools
                path.touch(0o600)
                path.write_text(tool_text(kept), "utf-8")
                self._write_files(path.parent, {})
        except OSError as error:
            raise InvalidRequestError(f"{error.filename}: {error.strerror}") from error
        self.note(read_files(path))

    def _write_folder(self, files: Files, here: Files) -> None:
        new = {name: text.encode() for name, text in files.items() if here.get(name) != text}
        self._write_files(self.path, new)
        for name in here.keys() - files.keys():
            (self.path / name).unlink()

    def _write_files(self, folder: Path, new: dict[str, bytes]) -> None:
        """With those of the server's other files that are not here yet."""
        new |= {n: data for n, data in self.served.other_files.items() if not (folder / n).exists()}
        if any(Path(name).is_absolute() or ".." in Path(name).parts for name in new):
            raise InvalidRequestError("the server sent a path outside the folder")
        for name, data in new.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)

    def _bases(self) -> dict[str, dict[str, str]]:
        return BaseNote(self.path).read()
