"""Each reply of a chat, with the conversation that it left, found again by the reply's text."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from itertools import takewhile
from typing import Any

import sqlalchemy as sql

from skillyard_server.sessions.history import History, fingerprint, trail_of
from skillyard_server.sessions.store import KEPT_SECONDS, SessionStore, Speaker
from skillyard_skills.journal.sealing import Seal

_LATEST = 50  # Rows that one look-up reads.


@dataclass(frozen=True)
class Outline:
    time: float
    trail: list[str]
    """Of the messages before the reply."""
    said: str
    reply: str
    """This and `said` are only the beginnings."""
    streamed: bool
    wrote: bool


@dataclass(frozen=True)
class Exchange:
    outline: Outline
    conversation: bytes


class Exchanges:
    """Its methods wait for the database, so call them on a thread."""

    def __init__(self, store: SessionStore) -> None:
        self._store = store

    def latest(self, speaker: Speaker) -> list[Outline]:
        seal, table = self._seal(speaker), self._table
        with self._store.db.reading() as db:
            rows = self._newest(db, table.c.caller == seal.digest(""))
        return [_outline(seal, row) for row in rows]

    def take_up(self, speaker: Speaker, history: History) -> Exchange | None:
        """The one with which the history ends, if this speaker was given that reply to that
        message. Of several, it is the one that agrees furthest back, and then the newest."""
        if not history.follows_a_reply:
            return None
        seal, table = self._seal(speaker), self._table
        before = history.earlier[:-1]
        # A history that is cut short may begin with the reply, or have an example before it.
        trail, needed = trail_of(before), bool(before) and not before[-1].is_reply
        with self._store.db.writing() as db:
            rows = self._newest(db, table.c.reply == _digest(seal, history.last_reply))
            found = [(_outline(seal, row), row.serial) for row in rows]
            ranked = [(_agreeing(o.trail, trail), serial, o) for o, serial in found]
            if not (ranked := [each for each in ranked if each[0] >= needed]):
                return None
            _, serial, outline = max(ranked, key=lambda each: each[:2])
            own = table.c.serial == serial
            db.execute(table.update().where(own).values(continued=True))
            sealed = db.execute(sql.select(table.c.conversation).where(own)).scalar_one()
        return Exchange(outline, seal.decrypt(sealed))

    def add(
        self,
        speaker: Speaker,
        reply: str,
        exchange: Exchange,
        numbered: Callable[[int], str] | None = None,
    ) -> str:
        """Returns the reply to give. One that can be `numbered` gets a text of its own, so that
        the answer to an earlier question in the same words is never taken for its answer."""
        seal, table = self._seal(speaker), self._table
        question, number = _digest(seal, reply) if numbered else None, 1
        with self._store.adding() as db:
            if numbered and (rows := self._newest(db, table.c.question == question)):
                number = max(row.number for row in rows) + 1
                # A question that is regenerated takes the old one's place: either runs one call.
                for row in (row for row in rows if not row.continued):
                    if _outline(seal, row).trail == exchange.outline.trail:
                        number = row.number
                        db.execute(table.delete().where(table.c.serial == row.serial))
                reply = numbered(number) if number > 1 else reply
            db.execute(
                table.insert().values(
                    principal=speaker.principal,
                    expires=self._store.clock() + KEPT_SECONDS,
                    caller=seal.digest(""),
                    reply=_digest(seal, reply),
                    question=question,
                    number=number,
                    continued=False,
                    outline=seal.encrypt(json.dumps(asdict(exchange.outline)).encode()),
                    conversation=seal.encrypt(exchange.conversation),
                )
            )
        return reply

    @property
    def _table(self) -> sql.Table:
        return self._store.db.tables["chat_exchanges"]

    def _seal(self, speaker: Speaker) -> Seal:
        return self._store.seal(speaker, self._table.name)

    def _newest(self, db: sql.Connection, which: sql.ColumnElement[bool]) -> list[Any]:
        row = self._table.c
        query = sql.select(row.serial, row.number, row.continued, row.outline)
        query = query.where(which, row.expires > self._store.clock())
        return list(db.execute(query.order_by(row.serial.desc()).limit(_LATEST)))


def _digest(seal: Seal, reply: str) -> str:
    return seal.digest(fingerprint(reply))


def _outline(seal: Seal, row: Any) -> Outline:
    return Outline(**json.loads(seal.decrypt(row.outline)))


def _agreeing(ours: list[str], theirs: list[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))))
