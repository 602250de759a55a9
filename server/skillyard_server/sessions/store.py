"""The sessions' database: how its rows are sealed, and how many stay for how long."""

import contextlib
import json
import math
import time
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import sqlalchemy as sql

from skillyard.errors import InvalidRequestError
from skillyard.steps.limits import check_request
from skillyard_protos.v1.router_pb2 import Conversation, HandleRequest
from skillyard_server.storage.database import Database, StorageError
from skillyard_server.storage.site import Site
from skillyard_skills.access.tokens import hashed
from skillyard_skills.executor.serving import MAX_REQUEST_BYTES
from skillyard_skills.journal.opening import key_file
from skillyard_skills.journal.sealing import Seal

KEPT_SECONDS = 24 * 3600.0  # As long as a confirmation may be set to last.
MAX_ROWS = 20_000  # For each token, so that no caller can push out another token's.

_BOUNDED = ("sessions", "chat_exchanges")
_PRUNE_SECONDS = 10.0


@dataclass(frozen=True)
class Speaker:
    principal: str
    """The name of their token."""
    caller: str
    """As confirmations know them."""


class SessionStore:
    """Its methods wait for the database, so call them on a thread."""

    def __init__(self, site: Site, clock: Callable[[], float] = time.time) -> None:
        self._site, self.clock = site, clock
        self._pruned = -math.inf

    @property
    def db(self) -> Database:
        return self._site.sessions_db

    def seal(self, speaker: Speaker, *names: str) -> Seal:
        return Seal([self._key], hashed(json.dumps(["sessions", speaker.caller, *names])))

    @contextlib.contextmanager
    def adding(self) -> Iterator[sql.Connection]:
        """A transaction that may add a row. Now and then it also deletes the old ones."""
        with self.db.writing() as db:
            yield db
            if (now := self.clock()) > self._pruned + _PRUNE_SECONDS:
                self._pruned = now
                self._prune(db, now)

    @cached_property
    def _key(self) -> bytes:
        """The journal's, which servers that share a database already have in common."""
        journal = self._site.journal
        if journal.url:
            return journal.shared_key.encode()
        try:
            return key_file(journal.path).read_bytes().partition(b"\n")[0]
        except OSError as error:
            raise StorageError(f"{error.filename}: {error.strerror}") from error

    def _prune(self, db: sql.Connection, now: float) -> None:
        for table in (self.db.tables[name] for name in (*_BOUNDED, "chat_writes")):
            db.execute(table.delete().where(table.c.expires <= now))
        for table in (self.db.tables[name] for name in _BOUNDED):
            principals = sql.select(table.c.principal).group_by(table.c.principal)
            for principal in db.scalars(principals.having(sql.func.count() > MAX_ROWS)).all():
                own = table.c.principal == principal
                newest = sql.select(table.c.expires).where(own).order_by(table.c.expires.desc())
                oldest_kept = db.scalar(newest.offset(MAX_ROWS - 1).limit(1))
                db.execute(table.delete().where(own, table.c.expires < oldest_kept))


def packed(conversation: Conversation, max_text_length: int) -> bytes:
    """Empty for one that a request could not carry, since it would fail every later turn."""
    request = HandleRequest(conversation=conversation)
    pending = request.conversation.pending
    for command in (pending.command, *pending.remaining) if pending.question else ():
        command.ClearField("stages")  # The metrics have counted them.
    try:
        check_request(request, max_text_length)
    except InvalidRequestError:
        return b""
    plain = request.conversation.SerializeToString()
    return zlib.compress(plain) if len(plain) < MAX_REQUEST_BYTES // 2 else b""


def unpacked(body: bytes) -> Conversation:
    return Conversation.FromString(body and zlib.decompress(body))
