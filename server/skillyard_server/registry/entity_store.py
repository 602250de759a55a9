"""The entity tables in the registry. They are no part of any release."""

import hashlib
import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any
from weakref import WeakValueDictionary

import sqlalchemy as sql

from skillyard_protos.v1.entities_pb2 import EntityChange
from skillyard_server.registry.entity_changes import counts_of
from skillyard_server.registry.store import Registry
from skillyard_skills.entities.reading import MAX_FILE_BYTES, TOO_LARGE
from skillyard_skills.entities.table import Table, TableError
from skillyard_skills.storage.databases import BULK_SECONDS

_UPLOAD_SECONDS = 3600
_MAX_UPLOADED_BYTES = 8 * MAX_FILE_BYTES
# By digest. One that this process has in service, or has just stored, is not decoded again.
_IN_MEMORY = WeakValueDictionary[str, Table]()


@dataclass(frozen=True)
class StoredTable:
    """The columns of `entities`, without the rows."""

    entity: str
    digest: str = ""
    size: int = 0
    updated: float = 0.0
    author: str = ""
    file: str = ""
    file_error: str = ""
    refresh_began: float = 0.0
    refresh_error: str = ""

    @property
    def file_rows(self) -> str:
        """The digest of the rows in the pack's file. In `file`, it follows that of the bytes."""
        return self.file.partition(" ")[2]


@dataclass(frozen=True)
class Update:
    table: Table
    change: EntityChange


class EntityStore:
    def __init__(self, registry: Registry) -> None:
        self._registry, self._database = registry, registry.database
        self._entities, self._uploads = (self._database.tables[n] for n in ("entities", "uploads"))

    def about(self, entity: str) -> StoredTable:
        with self._database.reading() as db:
            return self._about(db, entity)

    def table(self, entity: str) -> Table:
        """Empty if none has been stored."""
        with self._database.reading(BULK_SECONDS) as db:
            if not (digest := self._about(db, entity).digest):
                return Table({})
            if table := _IN_MEMORY.get(digest):
                return table
            content = db.scalar(sql.select(self._entities.c.content).filter_by(entity=entity))
        return _IN_MEMORY.setdefault(digest, Table.decode(zlib.decompress(content or b"")))

    def update(
        self, entity: str, author: str, edit: Callable[[Table], Table], **notes: Any
    ) -> Update:
        """Stores what `edit` makes of the table, and `notes` for other columns.

        The work is done outside the transaction, and again if another writer was quicker.
        """
        while True:
            new = edit(old := self.table(entity))
            counts = counts_of(old, new)
            content = zlib.compress(new.encode(), 1) if new.digest != old.digest else None
            with self._registry.changing(author) as change:
                about = self._about(change.db, entity)
                if about.digest != old.digest:
                    continue
                if content:
                    rows = dict(content=content, digest=new.digest, size=len(new.rows))
                    notes |= rows | dict(updated=time.time(), author=author)
                    differences = f"+{counts.added} ~{counts.changed} -{counts.removed}"
                    change.log("entities", f"{entity}: {counts.row_count} rows, {differences}")
                    change.set()
                self._write(change.db, about, notes)
            return Update(_IN_MEMORY.setdefault(new.digest, new), counts)

    def note(self, entity: str, **notes: Any) -> bool:
        """Whether they were news. If not, nothing is written."""
        if all(getattr(self.about(entity), name) == value for name, value in notes.items()):
            return False
        with self._database.writing() as db:
            self._write(db, self._about(db, entity), notes)
        return True

    def begin_refresh(self, seen: StoredTable) -> bool:
        """False if another server has begun one since."""
        with self._database.writing() as db:
            about = self._about(db, seen.entity)
            if first := about.refresh_began == seen.refresh_began:
                self._write(db, about, dict(refresh_began=time.time()))
        return first

    def upload(self, content: bytes) -> str:
        """Kept here, since the next part may reach another server."""
        digest, now, uploads = hashlib.sha256(content).hexdigest(), time.time(), self._uploads
        with self._database.writing() as db:
            stale = (uploads.c.time < now - _UPLOAD_SECONDS) | (uploads.c.digest == digest)
            db.execute(uploads.delete().where(stale))
            held = db.scalar(sql.select(sql.func.sum(sql.func.length(uploads.c.content)))) or 0
            if held > _MAX_UPLOADED_BYTES:
                raise TableError("too many uploaded parts wait to be used; each is kept an hour")
            db.execute(uploads.insert().values(digest=digest, time=now, content=content))
        return digest

    def take_upload(self, parts: Sequence[str], *, keep: bool = False) -> bytes:
        """The file, whose parts are then forgotten unless they are to be kept."""
        uploads, content = self._uploads, bytearray()
        with self._database.reading(BULK_SECONDS) as db:
            for part in parts:
                if (
                    each := db.scalar(sql.select(uploads.c.content).filter_by(digest=part))
                ) is None:
                    raise TableError("a part of the file is not here; upload it again")
                if len(content := content + each) > MAX_FILE_BYTES:
                    raise TableError(TOO_LARGE)
        if not keep:
            self.forget_upload(parts)
        return bytes(content)

    def forget_upload(self, parts: Sequence[str]) -> None:
        with self._database.writing(BULK_SECONDS) as db:
            db.execute(self._uploads.delete().where(self._uploads.c.digest.in_(set(parts))))

    def _about(self, db: sql.Connection, entity: str) -> StoredTable:
        columns = [self._entities.c[each.name] for each in fields(StoredTable)]
        row = db.execute(sql.select(*columns).filter_by(entity=entity)).first()
        return StoredTable(*row) if row else StoredTable(entity)

    def _write(self, db: sql.Connection, about: StoredTable, notes: dict[str, Any]) -> None:
        own = self._entities.update().filter_by(entity=about.entity)
        if notes and not db.execute(own.values(notes)).rowcount:
            db.execute(self._entities.insert().values(vars(about) | notes))
