"""One named store, in an SQLite file or in a schema of a PostgreSQL database."""

import contextlib
import hashlib
import re
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from skillyard_skills.storage.private_files import atomic_write

BULK_SECONDS = 600.0
"""For a statement of a migration, a backup or a restore."""

# The longest chain, a ping that gets no answer and then a new connection, takes 8 s. A turn may
# meet a few, and must still end well inside its caller's 30 s.
_CONNECT_SECONDS = 3
_LOCK_SECONDS = 4.0
_STATEMENT_SECONDS = 5.0
# After this, PostgreSQL ends the session of a process that froze in a transaction, and its lock.
_IDLE_SECONDS = 8.0
_STALL_SECONDS, _POLL_SECONDS = 6.0, 0.05


class AddressError(Exception):
    """The URL cannot be read. The message repeats no part of it, which may be a password."""


class DamagedError(Exception):
    """The message follows the file's name, and says what is wrong with it."""


class Store:
    """With a `url`, `path` is not used. Threads may share one.

    Every wait has a limit. Past it, SQLAlchemy's DBAPIError or TimeoutError is raised. Work that
    is known to be slow gives the `seconds` that each of its statements may take.
    """

    def __init__(self, path: Path, url: str | None, name: str, pragmas: Sequence[str] = ()) -> None:
        # Short enough for PostgreSQL, safe without quoting, and still different for each name.
        legible, own = re.sub("[^a-z0-9]+", "_", name.lower()), hashlib.sha256(name.encode())
        self._schema = f"skillyard_{legible[:40]}_{own.hexdigest()[:6]}" if url else None
        self._readers, self._writers = _StallGuard(exclusive=False), _StallGuard(exclusive=True)
        self._path, self._pragmas = path, pragmas
        pooled: dict[str, Any] = dict(pool_timeout=_LOCK_SECONDS, hide_parameters=True)
        if url:
            # It needs the `postgres` extra.
            from skillyard_skills.storage.postgresql import Connection, parameters_of

            if (address := parameters_of(url)) is None:
                raise AddressError(
                    "the database's URL is not one that PostgreSQL takes; percent-encode any "
                    "special character of its password"
                )
            options = address | {"connect_timeout": _CONNECT_SECONDS}
            self._engine = sql.create_engine(
                "postgresql+psycopg://", connect_args=options, pool_pre_ping=True, **pooled
            )

            @sql.event.listens_for(self._engine, "do_connect")
            def connect(_: object, __: object, arguments: Any, keywords: Any) -> Connection:
                connection = Connection.connect(*arguments, **keywords)
                connection.seconds = _STATEMENT_SECONDS
                return connection

            host, database = address.get("host", ""), address.get("dbname", "")
            self.place = f"{host}/{database}, schema {self._schema}"
        else:
            file = sql.URL.create("sqlite", database=str(path))
            self._engine = sql.create_engine(
                file, connect_args={"timeout": _LOCK_SECONDS}, **pooled
            )
            self.place = str(path)

            @sql.event.listens_for(self._engine, "connect")
            def set_up(connection: Any, _: object) -> None:
                connection.isolation_level = None  # Or sqlite3 begins transactions on its own.
                for pragma in pragmas:
                    connection.execute(f"PRAGMA {pragma}")

    def close(self) -> None:
        self._engine.dispose()

    def create(self, seconds: float = 0) -> None:
        if self._schema:
            with self.writing(seconds) as db:
                if not sql.inspect(db).has_schema(self._schema):
                    db.execute(sql.schema.CreateSchema(self._schema))

    def create_file(self, fill: Callable[[sql.Connection], None]) -> None:
        """Unless it exists. It appears whole, so no start leaves an empty one. Lock the folder."""
        if self._path.exists():
            return
        with atomic_write(self._path) as path:
            for each in (path, self._path):  # SQLite would play a leftover back into the new file.
                for suffix in ("-journal", "-wal"):
                    Path(f"{each}{suffix}").unlink(missing_ok=True)
            draft = Store(path, None, "", self._pragmas)
            with contextlib.closing(draft), draft.writing() as db:
                fill(db)

    def check(self, *, every_page: bool = False) -> None:
        """Raises DamagedError. SQLite itself takes an empty file for a new database."""
        try:
            with self.reading() as db:
                pages = db.exec_driver_sql("PRAGMA page_count").scalar_one()
                size = pages * db.exec_driver_sql("PRAGMA page_size").scalar_one()
                if not pages or self._path.stat().st_size < size:
                    raise DamagedError("is empty or cut short")
                if every_page and db.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
                    raise DamagedError("is damaged")
        except sql.exc.DBAPIError as error:
            if type(error.orig) is sqlite3.DatabaseError:  # A lock or a disk's fault is a subclass.
                raise DamagedError(f"is damaged ({error.orig})") from error
            raise

    def vacuum(self) -> None:
        with self._engine.connect() as db:
            db.exec_driver_sql("VACUUM")

    @contextlib.contextmanager
    def reading(self, seconds: float = 0) -> Iterator[sql.Connection]:
        """All reads in it see one moment."""
        moment = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        with self._readers.turn(), self._begun("BEGIN", moment, seconds) as db:
            yield db

    @contextlib.contextmanager
    def writing(self, seconds: float = 0) -> Iterator[sql.Connection]:
        """One writer at a time. When it ends, all of it is stored or none.

        If its commit raises an error with `connection_invalidated`, nobody here knows which.
        """
        lock = f"SELECT pg_advisory_xact_lock(hashtext('{self._schema}'))"
        with self._writers.turn(), self._begun("BEGIN IMMEDIATE", lock, seconds) as db:
            yield db

    @contextlib.contextmanager
    def _begun(self, sqlite: str, postgresql: str, seconds: float) -> Iterator[sql.Connection]:
        with self._engine.connect() as db:
            if not self._schema:
                with db.begin():
                    db.exec_driver_sql(sqlite)
                    yield db
                return
            limits = {
                "lock_timeout": max(seconds, _LOCK_SECONDS),
                "statement_timeout": max(seconds, _STATEMENT_SECONDS),
                "idle_in_transaction_session_timeout": max(seconds, _IDLE_SECONDS),
                "tcp_user_timeout": max(seconds, _IDLE_SECONDS),  # It froze while it was sent rows.
            }
            settings = [f"SET LOCAL {name} = {limit * 1000:.0f}" for name, limit in limits.items()]
            connection: Any = db.connection.driver_connection
            try:
                with db.begin():
                    db.exec_driver_sql(
                        "; ".join([f"SET LOCAL search_path = {self._schema}", *settings])
                    )
                    connection.seconds = limits["statement_timeout"]
                    db.exec_driver_sql(postgresql)
                    yield db
            finally:
                connection.seconds = _STATEMENT_SECONDS


class _StallGuard:
    """Keeps threads from piling up behind a database that makes each of them wait in vain.

    For a while after such a wait, one thread at a time tries and the others fail at once.
    """

    def __init__(self, *, exclusive: bool) -> None:
        self._exclusive, self._stalled_until = exclusive, 0.0
        self._lock = threading.RLock()

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            end = time.monotonic() + _LOCK_SECONDS
            while self._exclusive or self._is_stalled():
                if self._lock.acquire(timeout=_POLL_SECONDS):
                    stack.callback(self._lock.release)
                    break
                if time.monotonic() > end:
                    self._stall()
                if self._is_stalled():
                    raise sql.exc.TimeoutError("the database is locked or silent", code=None)
            try:
                yield
            except (sql.exc.OperationalError, sql.exc.TimeoutError):
                self._stall()
                raise
            self._stalled_until = 0.0

    def _stall(self) -> None:
        self._stalled_until = time.monotonic() + _STALL_SECONDS

    def _is_stalled(self) -> bool:
        return time.monotonic() < self._stalled_until
