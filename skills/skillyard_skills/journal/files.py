"""The files that skills returned, each sealed under its id and its caller's name."""

import json
import secrets
from collections.abc import Callable
from itertools import accumulate

import sqlalchemy as sql

from skillyard_protos.v1.file_pb2 import File
from skillyard_skills.access.tokens import hashed
from skillyard_skills.journal.opening import Journal
from skillyard_skills.journal.sealing import Seal
from skillyard_skills.journal.tables import KEPT_SECONDS, files

PART_BYTES = 1 << 20
# For each caller. Past either, their oldest files go.
MAX_FILES, MAX_BYTES = 1000, 256 << 20

_column = files.c
_PART = sql.select(_column.content).where(
    _column.file_hash == sql.bindparam("key"),
    _column.part == sql.bindparam("number"),
    _column.expires > sql.bindparam("now"),
)
_HELD = (
    sql.select(_column.file_hash, _column.size)
    .where(_column.caller_hash == sql.bindparam("caller"), _column.part == 0)
    .order_by(_column.expires.desc())
)
_DELETE_OLD = files.delete().where(_column.expires <= sql.bindparam("now"))
_DELETE = files.delete().where(_column.file_hash.in_(sql.bindparam("keys", expanding=True)))


class Files:
    def __init__(self, journal: Journal, pack: str, clock: Callable[[], float]) -> None:
        self._journal, self._pack, self._clock = journal, pack, clock

    def add(self, caller: str, name: str, media_type: str, content: bytes) -> File:
        """Returns it without its content."""
        id, size, now = f"F{secrets.token_hex(8).upper()}", len(content), self._clock()
        file, seal = (
            File(id=id, name=name, media_type=media_type, size=size),
            self._seal(caller, id),
        )
        own, parts = hashed(json.dumps([self._pack, caller])), []
        shared = {"file_hash": seal.row, "caller_hash": own, "size": size}
        for start in range(0, size or 1, PART_BYTES):
            part = File(content=content[start : start + PART_BYTES])
            part.MergeFrom(file)
            sealed = {"part": len(parts), "content": seal.encrypt(part.SerializeToString())}
            parts.append(shared | sealed | {"expires": now + KEPT_SECONDS})
        with self._journal.store.writing() as db:
            db.execute(_DELETE_OLD, {"now": now})
            held = db.execute(_HELD, {"caller": own}).all()
            totals = accumulate(row.size for row in held)
            fitting = min(sum(size + total <= MAX_BYTES for total in totals), MAX_FILES - 1)
            if held[fitting:]:
                db.execute(_DELETE, {"keys": [row.file_hash for row in held[fitting:]]})
            db.execute(files.insert(), parts)
        return file

    def part(self, caller: str, id: str, number: int) -> File | None:
        seal = self._seal(caller, id.strip().upper())
        with self._journal.store.reading() as db:
            sealed = db.scalar(_PART, {"key": seal.row, "number": number, "now": self._clock()})
        return File.FromString(seal.decrypt(sealed)) if sealed else None

    def _seal(self, caller: str, id: str) -> Seal:
        return self._journal.seal(json.dumps([self._pack, caller, id]))
