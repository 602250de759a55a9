"""The calls that outlast their request: approvals and jobs. Each is a sealed message in a row."""

import json
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import sqlalchemy as sql

from skillyard_protos.v1.approval_pb2 import Approval
from skillyard_protos.v1.job_pb2 import Job
from skillyard_skills.access.tokens import Identity, hashed
from skillyard_skills.journal.opening import Journal
from skillyard_skills.journal.paging import Moments, Paged, bounds, page
from skillyard_skills.journal.tables import PER_TOKEN, deferred

Record = TypeVar("Record", Approval, Job)

KEPT_SECONDS = 30 * 24 * 3600.0
"""After a call's `due` time."""

_column = deferred.c
_this = _column.id == sql.bindparam("key")
_ADD, _UPDATE = deferred.insert(), deferred.update().where(_this)
_ROW = deferred.select().where(_this)
_OPEN = sql.select(_column.caller_hash).where(
    _column.token_hash == sql.bindparam("token"),
    _column.open,
    _column.due > sql.bindparam("now"),
)
_DELETE_OLD = deferred.delete().where(_column.due <= sql.bindparam("before"))
_ERASE_LAPSED = (
    deferred.update()
    .where(_column.due <= sql.bindparam("now"), _column.private.is_not(None))
    .values(private=None)
)


@dataclass
class Row(Generic[Record]):
    record: Record
    due: float
    """When an approval lapses, or a running call is given up for lost."""
    open: bool = True
    """Whether it waits for an approver, or runs as a job."""
    private: Mapping[str, Any] | None = None
    """What an approved call is run with. It is erased once that cannot happen."""


class Deferred(Generic[Record]):
    """One pack's approvals, or its jobs."""

    def __init__(
        self, journal: Journal, pack: str, kind: type[Record], clock: Callable[[], float]
    ) -> None:
        self._journal, self._clock, self._moments = journal, clock, Moments(clock)
        self._kind: type[Record] = kind
        self._list = hashed(json.dumps([pack, kind.__name__]))

    def add(self, row: Row[Record], who: Identity, most: int, role: str = "") -> bool:
        """Gives the record its id. False if the caller or their token has too many open ones."""
        now, caller_hash = self._clock(), self._hash(who.name)
        token_hash = self._hash(who.token or who.name)
        with self._journal.store.writing() as db:
            db.execute(_DELETE_OLD, {"before": now - KEPT_SECONDS})
            db.execute(_ERASE_LAPSED, {"now": now})
            held = db.scalars(_OPEN, {"token": token_hash, "now": now}).all()
            if held.count(caller_hash) >= most or len(held) >= most * PER_TOKEN:
                return False
            while not row.record.id or db.execute(_ROW, {"key": row.record.id}).first():
                row.record.id = f"{self._kind.__name__[0]}{10**7 + secrets.randbelow(9 * 10**7)}"
            fixed = {"id": row.record.id, "list": self._list, "moment": self._moments.next()}
            about = {"caller_hash": caller_hash, "token_hash": token_hash}
            db.execute(_ADD, fixed | about | {"role_hash": self._hash(role)} | self._sealed(row))
        return True

    def get(self, id: str, caller: str | None = None) -> Row[Record] | None:
        """With a `caller`, only if it is theirs."""
        with self._journal.store.reading() as db:
            return self._find(db, id, caller)

    def change(self, id: str, edit: Callable[[Row[Record]], object]) -> Row[Record] | None:
        """Nobody else changes the row while `edit` does. If that raises, nothing is changed."""
        with self._journal.store.writing() as db:
            if row := self._find(db, id, None):
                edit(row)
                db.execute(_UPDATE, {"key": row.record.id} | self._sealed(row))
            return row

    def listed(
        self,
        request: Paged,
        told: Callable[[Row[Record]], Record],
        caller: str | None,
        roles: tuple[str, ...] = (),
        *,
        only_open: bool = False,
    ) -> tuple[list[Record], str]:
        """Those of the caller and those that were added with one of the roles; with None, all."""
        latest, limit = bounds(request)
        query = deferred.select().where(_column.list == self._list, _column.moment <= latest)
        if caller is not None:
            own = _column.caller_hash == self._hash(caller)
            query = query.where(own | _column.role_hash.in_([*map(self._hash, roles)]))
        if only_open:
            query = query.where(_column.open, _column.due > self._clock())
        query = query.order_by(_column.moment.desc()).limit(limit)
        with self._journal.store.reading() as db, db.execute(query) as rows:
            return page(((row.moment, told(self._opened(row))) for row in rows), limit)

    def _find(self, db: sql.Connection, id: str, caller: str | None) -> Row[Record] | None:
        id = id.strip().upper()
        row = db.execute(_ROW, {"key": id}).first() if id.isalnum() else None
        if row is None or row.list != self._list:
            return None
        return (
            self._opened(row) if caller is None or row.caller_hash == self._hash(caller) else None
        )

    def _hash(self, name: str) -> str:
        return hashed(json.dumps([self._list, name]))

    def _sealed(self, row: Row[Record]) -> dict[str, Any]:
        encrypt = self._journal.seal(row.record.id).encrypt
        private = encrypt(json.dumps(row.private).encode()) if row.private else None
        record = encrypt(row.record.SerializeToString())
        return {"record": record, "private": private, "open": row.open, "due": row.due}

    def _opened(self, row: sql.Row[Any]) -> Row[Record]:
        decrypt = self._journal.seal(row.id).decrypt
        private = json.loads(decrypt(row.private)) if row.private else None
        return Row(self._kind.FromString(decrypt(row.record)), row.due, row.open, private)
