"""The servers that run from a registry, and how far each has followed it."""

import asyncio
import contextlib
import os
import socket
import time
from collections.abc import Iterator
from typing import Any

import psutil

from skillyard.errors import SkillyardError, TemporaryError
from skillyard_server.registry.store import Registry

HEARTBEAT_SECONDS = 20.0
_SILENT_SECONDS = 3 * HEARTBEAT_SECONDS
_WAIT_SECONDS = 120.0


@contextlib.contextmanager
def after_storing() -> Iterator[None]:
    """A TemporaryError says that nothing was changed, which is no longer true."""
    try:
        yield
    except TemporaryError as error:
        raise SkillyardError(
            f"the change is stored, but may not be in force yet: {error}"
        ) from error


class Servers:
    def __init__(self, registry: Registry) -> None:
        self._registry, self._table = registry, registry.database.tables["servers"]
        self._me = dict(host=socket.gethostname(), pid=os.getpid())

    def report(self, address: str, path: str, revision: int, tokens_revision: int) -> None:
        now, table = time.time(), self._table
        with self._registry.database.writing() as db:
            db.execute(table.delete().filter_by(**self._me))
            db.execute(table.delete().where(table.c.seen < now - _SILENT_SECONDS))
            row = dict(self._me, address=address, path=path, revision=revision, seen=now)
            db.execute(table.insert().values(**row, tokens_revision=tokens_revision))

    def leave(self) -> None:
        with self._registry.database.writing() as db:
            db.execute(self._table.delete().filter_by(**self._me))

    def others(self) -> list[Any]:
        with self._registry.database.reading() as db:
            rows = db.execute(self._table.select()).all()
        return [row for row in rows if self._is_running(row)]

    def on_this_machine(self) -> list[Any]:
        return [row for row in self.others() if row.host == self._me["host"]]

    async def caught_up(self, *, tokens_only: bool = False) -> None:
        """Waits until every other server has taken up the registry as it is now."""
        column = "tokens_revision" if tokens_only else "revision"
        with after_storing():
            revision = (await asyncio.to_thread(self._registry.state)).revision
            end = time.monotonic() + _WAIT_SECONDS
            while behind := [
                s for s in await asyncio.to_thread(self.others) if getattr(s, column) < revision
            ]:
                if time.monotonic() > end:
                    raise SkillyardError(
                        f"the change is stored, but the server at {behind[0].address} on "
                        f"{behind[0].host} has not taken it up; see its log"
                    )
                await asyncio.sleep(0.1)

    def _is_running(self, row: Any) -> bool:
        if row.host != self._me["host"]:
            return bool(row.seen > time.time() - _SILENT_SECONDS)
        try:  # A process that began after the last report has only inherited the number.
            process = psutil.Process(row.pid)
            alive = process.status() != psutil.STATUS_ZOMBIE and process.create_time() < row.seen
        except psutil.Error:
            return False
        return bool(alive and row.pid != self._me["pid"])
