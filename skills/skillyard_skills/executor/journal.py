"""The durable record of confirmations: those issued, those spent, and what came of them."""

import secrets
from collections.abc import Callable
from pathlib import Path

import sqlalchemy as sql

from skillyard_protos.status import Cause
from skillyard_protos.v1.executor_pb2 import FAULT_ANSWER_LOST, OUTCOME_UNKNOWN, ExecuteResponse
from skillyard_skills.databases import Store
from skillyard_skills.refusal import RefusedError
from skillyard_skills.tokens import hashed

FORMAT = 1

_UNSPENT = sql.text("outcome IS NULL")
_confirmations = sql.Table(
    "confirmations",
    sql.MetaData(),
    sql.Column("token_hash", sql.String, primary_key=True),
    # Canonical JSON of the caller, the skill and the arguments.
    sql.Column("call", sql.Text, nullable=False),
    # Seconds since the epoch.
    sql.Column("expires", sql.Double, nullable=False),
    # A serialized ExecuteResponse; null until the token is spent.
    sql.Column("outcome", sql.LargeBinary),
    sql.Index("unspent", "expires", sqlite_where=_UNSPENT, postgresql_where=_UNSPENT),
)
_INTERRUPTED = ExecuteResponse(
    outcome=OUTCOME_UNKNOWN,
    fault=FAULT_ANSWER_LOST,
    failure="the call was started, and its end was not recorded",
    attempts=1,
)


class JournalError(Exception):
    """The journal cannot be opened."""


class Journal:
    def __init__(self, path: Path, clock: Callable[[], float], url: str | None = None) -> None:
        """With the `url` of a PostgreSQL database, several executors share one."""
        self._clock, self._store = clock, Store(path, url, "journal")
        try:
            self._store.create()
            with self._store.writing() as db:
                if (found := _format(db)) > FORMAT:
                    raise JournalError(f"{self._store.place} was written by a newer Skillyard")
                if found < FORMAT:
                    _confirmations.metadata.create_all(db)
                    mark = (
                        "COMMENT ON TABLE confirmations IS '{}'"
                        if url
                        else "PRAGMA user_version = {}"
                    )
                    db.exec_driver_sql(mark.format(FORMAT))
        except sql.exc.DBAPIError as error:
            raise JournalError(f"{self._store.place}: {error.orig}") from error

    def close(self) -> None:
        self._store.close()

    def issue(self, call: str, lifetime: float) -> tuple[str, float]:
        """Return a new token for `call`, and the time at which it lapses."""
        token, now, row = secrets.token_urlsafe(24), self._clock(), _confirmations.c
        with self._store.writing() as db:
            db.execute(_confirmations.delete().where(row.outcome.is_(None), row.expires <= now))
            db.execute(
                _confirmations.insert().values(
                    token_hash=hashed(token), call=call, expires=now + lifetime
                )
            )
        return token, now + lifetime

    def spend(self, token: str, call: str) -> ExecuteResponse | None:
        """Return None to the one use that may run the call, and the first outcome to later ones.

        The outcome is "unknown" from this moment until `record`, so a crash in between is honest.
        """
        row = _confirmations.c
        this = (row.token_hash == hashed(token), row.call == call)
        claim = _confirmations.update().values(outcome=_INTERRUPTED.SerializeToString())
        with self._store.writing() as db:
            unspent = (row.outcome.is_(None), row.expires > self._clock())
            if db.execute(claim.where(*this, *unspent)).rowcount:
                return None
            outcome = db.scalar(sql.select(row.outcome).where(*this))
        if outcome is None:
            raise RefusedError(
                Cause.CONFIRMATION_INVALID,
                "the confirmation has lapsed, was withdrawn, or is for another call; nothing ran",
            )
        return ExecuteResponse.FromString(outcome)

    def revoke(self, token: str) -> bool:
        """Forget an unspent token. Returns whether it had been spent, and so was kept."""
        row = _confirmations.c
        this = row.token_hash == hashed(token)
        with self._store.writing() as db:
            db.execute(_confirmations.delete().where(this, row.outcome.is_(None)))
            return db.scalar(sql.select(row.token_hash).where(this)) is not None

    def record(self, token: str, outcome: ExecuteResponse) -> None:
        this = _confirmations.c.token_hash == hashed(token)
        with self._store.writing() as db:
            db.execute(
                _confirmations.update().where(this).values(outcome=outcome.SerializeToString())
            )


def _format(db: sql.Connection) -> int:
    if db.dialect.name == "sqlite":
        return int(db.exec_driver_sql("PRAGMA user_version").scalar_one())
    return int(
        db.exec_driver_sql("SELECT obj_description(to_regclass('confirmations'))").scalar() or 0
    )
