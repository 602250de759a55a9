"""One named store, in an SQLite file or in a schema of a PostgreSQL database."""

import contextlib
import hashlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import sqlalchemy as sql

_LOCK_SECONDS, _CONNECT_SECONDS = 30, 5


class Store:
    """With a `url`, `path` is not used. Threads may share one. It raises SQLAlchemy's errors."""

    def __init__(self, path: Path, url: str | None, name: str, pragmas: Sequence[str] = ()) -> None:
        # Short enough for PostgreSQL, safe without quoting, and still different for each name.
        legible, own = re.sub("[^a-z0-9]+", "_", name.lower()), hashlib.sha256(name.encode())
        self._schema = f"skillyard_{legible[:40]}_{own.hexdigest()[:6]}" if url else None
        if url:
            address = sql.make_url(url).set(drivername="postgresql+psycopg")
            options = {"connect_timeout": _CONNECT_SECONDS}
            self._engine = sql.create_engine(address, connect_args=options, pool_pre_ping=True)
            self.place = f"{address.host or ''}/{address.database}, schema {self._schema}"
        else:
            file = sql.URL.create("sqlite", database=str(path))
            self._engine = sql.create_engine(file, connect_args={"timeout": _LOCK_SECONDS})
            self.place = str(path)

            @sql.event.listens_for(self._engine, "connect")
            def set_up(connection: Any, _: object) -> None:
                connection.isolation_level = (
                    None  # Or sqlite3 begins transactions by its own rules.
                )
                for pragma in pragmas:
                    connection.execute(f"PRAGMA {pragma}")

    def close(self) -> None:
        self._engine.dispose()

    def create(self) -> None:
        if self._schema:
            with self.writing() as db:
                if not sql.inspect(db).has_schema(self._schema):
                    db.execute(sql.schema.CreateSchema(self._schema))

    @contextlib.contextmanager
    def reading(self) -> Iterator[sql.Connection]:
        """All reads in it see one moment."""
        with self._begun("BEGIN", "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ") as db:
            yield db

    @contextlib.contextmanager
    def writing(self) -> Iterator[sql.Connection]:
        """One writer at a time. When it ends, all of it is stored or none."""
        lock = f"SELECT pg_advisory_xact_lock(hashtext('{self._schema}'))"
        with self._begun("BEGIN IMMEDIATE", lock) as db:
            yield db

    @contextlib.contextmanager
    def _begun(self, sqlite: str, postgresql: str) -> Iterator[sql.Connection]:
        with self._engine.begin() as db:
            if self._schema:
                db.exec_driver_sql(f"SET LOCAL search_path = {self._schema}")
                db.exec_driver_sql(f"SET LOCAL lock_timeout = '{_LOCK_SECONDS}s'")
            db.exec_driver_sql(postgresql if self._schema else sqlite)
            yield db
