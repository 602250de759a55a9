"""Sealed rows that one turn holds at a time, whichever server it is on."""

import asyncio
import contextlib
import secrets
import weakref
from collections.abc import AsyncIterator
from dataclasses import dataclass

import sqlalchemy as sql

from skillyard.errors import UnavailableError
from skillyard.transport.deadline import Deadline
from skillyard_server.sessions.store import SessionStore, Speaker
from skillyard_server.storage.database import StorageError
from skillyard_skills.journal.sealing import Seal

# A turn renews its lease as it goes, so only a server that was killed leaves one to run out.
_LEASE_SECONDS, _RENEW_SECONDS = 10.0, 2.0
_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Lease:
    seal: Seal
    holder: str
    body: bytes
    """The row as the last holder left it; empty if it is new or has expired."""


class LeasedRows:
    """Each row is named by a speaker and a name of theirs, and lasts `seconds` once saved."""

    def __init__(self, store: SessionStore, table: str, seconds: float) -> None:
        self._store, self._name, self._seconds = store, table, seconds
        self._locks = weakref.WeakValueDictionary[tuple[str, str], asyncio.Lock]()

    async def read(self, speaker: Speaker, name: str) -> bytes:
        return await asyncio.to_thread(self._read, speaker, name)

    @contextlib.asynccontextmanager
    async def held(self, speaker: Speaker, name: str, deadline: Deadline) -> AsyncIterator[Lease]:
        """Waits for up to half of the time that is left, so that the turn has the rest."""
        async with contextlib.AsyncExitStack() as stack:
            try:
                async with asyncio.timeout(deadline.left() / 2):
                    # It keeps this server's turns in order, and lets only the first of them poll.
                    lock = self._locks.setdefault((speaker.caller, name), asyncio.Lock())
                    await stack.enter_async_context(lock)
                    lease = await self._when_free(speaker, name)
            except TimeoutError:
                message = "an earlier message is still being answered; nothing ran for this one"
                raise UnavailableError(message, retry_after=1) from None
            renewing = asyncio.create_task(self._renew(lease))
            try:
                yield lease
            finally:
                renewing.cancel()
                with contextlib.suppress(StorageError):  # It then runs out.
                    await asyncio.shield(asyncio.to_thread(self._release, lease))

    async def save(self, lease: Lease, body: bytes) -> None:
        expires, sealed = self._store.clock() + self._seconds, lease.seal.encrypt(body)
        if not await asyncio.to_thread(self._update, lease, body=sealed, expires=expires):
            raise StorageError("the turn took so long that another has taken its place")

    @property
    def _table(self) -> sql.Table:
        return self._store.db.tables[self._name]

    def _read(self, speaker: Speaker, name: str) -> bytes:
        seal, table = self._store.seal(speaker, self._name, name), self._table
        live = self._row(seal), table.c.expires > self._store.clock()
        with self._store.db.reading() as db:
            return seal.decrypt(db.scalar(sql.select(table.c.body).where(*live)) or b"")

    async def _when_free(self, speaker: Speaker, name: str) -> Lease:
        while True:
            if lease := await asyncio.to_thread(self._take, speaker, name):
                return lease
            await asyncio.sleep(_POLL_SECONDS)

    def _take(self, speaker: Speaker, name: str) -> Lease | None:
        seal, table = self._store.seal(speaker, self._name, name), self._table
        with self._store.adding() as db:
            row, now = (
                db.execute(table.select().where(self._row(seal))).first(),
                self._store.clock(),
            )
            if row and row.holder and row.held_until > now:
                return None
            body = row.body if row and row.expires > now else b""
            holder, until = secrets.token_hex(16), now + _LEASE_SECONDS
            db.execute(table.delete().where(self._row(seal)))
            db.execute(
                table.insert().values(
                    digest=seal.digest(""),
                    principal=speaker.principal,
                    expires=now + self._seconds,
                    holder=holder,
                    held_until=until,
                    body=body,
                )
            )
        return Lease(seal, holder, seal.decrypt(body))

    async def _renew(self, lease: Lease) -> None:
        while True:
            await asyncio.sleep(_RENEW_SECONDS)
            until = self._store.clock() + _LEASE_SECONDS
            with contextlib.suppress(StorageError):
                await asyncio.to_thread(self._update, lease, held_until=until)

    def _update(self, lease: Lease, **values: object) -> bool:
        table = self._table
        own = table.update().where(self._row(lease.seal), table.c.holder == lease.holder)
        with self._store.db.writing() as db:
            return bool(db.execute(own.values(values)).rowcount)

    def _release(self, lease: Lease) -> None:
        table = self._table
        own = self._row(lease.seal), table.c.holder == lease.holder
        with self._store.db.writing() as db:
            db.execute(table.delete().where(*own, table.c.body == b""))
            db.execute(table.update().where(*own).values(holder=None))

    def _row(self, seal: Seal) -> sql.ColumnElement[bool]:
        # Keyed, since a name may be a whole sentence, which a plain hash would give away.
        return self._table.c.digest == seal.digest("")
