"""The files that skills returned, each sealed under its id and its caller's name."""

import json
import secrets
from collections.abc import Callable
from itertools import accumulate

import sqlalchemy as sql

from skillyard_protos.v1.file_pb2 import File
from skillyard_skills.access.tokens import Identity, hashed
from skillyard_skills.journal.opening import Journal
from skillyard_skills.journal.sealing import Seal
from skillyard_skills.journal.tables import KEPT_SECONDS, PER_TOKEN, files

PART_BYTES = 1 << 20
# For each caller. Past either, their oldest files go.
MAX_FILES, MAX_BYTES = 1000, 256 << 20

_column = files.c
_PART = sql.select(_column.content).where(
    _column.file_hash == sql.bindparam("key"),
    _column.part == sql.bindparam("number"),
    _column.expires > sql.bindparam("now"),
)
_TOTALS = sql.select(sql.func.count(), sql.func.sum(_column.size))
_NEWEST = sql.select(_column.file_hash, _column.size).order_by(_column.expires.desc())
_DELETE_OLD = files.delete().where(_column.expires <= sql.bindparam("now"))
_DELETE = files.delete().where(_column.file_hash.in_(sql.bindparam("keys", expanding=True)))


class Files:
    def __init__(self, journal: Journal, pack: str, clock: Callable[[], float]) -> None:
        self._journal, self._pack, self._clock = journal, pack, clock

    def add(self, who: Identity, file: File, kind: str = "file") -> File:
        """Returns it with an id, and no content. Only files of its `kind` make room for it."""
        id, size, now = f"F{secrets.token_hex(8).upper()}", len(file.content), self._clock()
        described = File(id=id, name=file.name, media_type=file.media_type, size=size)
        seal, content, parts = self._seal(who.name, id), file.content, list[dict[str, object]]()
        caller, token = (
            hashed(json.dumps([self._pack, kind, name]))
            for name in (who.name, who.token or who.name)
        )
        shared = {"file_hash": seal.row, "caller_hash": caller, "token_hash": token, "size": size}
        for start in range(0, size or 1, PART_BYTES):
            part = File(content=content[start : start + PART_BYTES])
            part.MergeFrom(described)
            sealed = {"part": len(parts), "content": seal.encrypt(part.SerializeToString())}
            parts.append({**shared, **sealed, "expires": now + KEPT_SECONDS})
        with self._journal.store.writing() as db:
            db.execute(_DELETE_OLD, {"now": now})
            _make_room(db, _column.caller_hash == caller, size, 1)
            _make_room(db, _column.token_hash == token, size, PER_TOKEN)
            db.execute(files.insert(), parts)
        return described

    def part(self, caller: str, id: str, number: int) -> File | None:
        seal = self._seal(caller, id.strip().upper())
        with self._journal.store.reading() as db:
            sealed = db.scalar(_PART, {"key": seal.row, "number": number, "now": self._clock()})
        return File.FromString(seal.decrypt(sealed)) if sealed else None

    def _seal(self, caller: str, id: str) -> Seal:
        return self._journal.seal(json.dumps([self._pack, caller, id]))


def _make_room(db: sql.Connection, own: sql.ColumnElement[bool], size: int, times: int) -> None:
    most, room, first = MAX_FILES * times - 1, MAX_BYTES * times - size, _column.part == 0
    count, total = db.execute(_TOTALS.where(own, first)).one()
    if count > most or (total or 0) > room:
        held = db.execute(_NEWEST.where(own, first)).all()
        fitting = min(sum(each <= room for each in accumulate(row.size for row in held)), most)
        db.execute(_DELETE, {"keys": [row.file_hash for row in held[fitting:]]})
