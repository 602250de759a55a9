"""A database at the current format. Its tables are defined once, in the migrations."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import sqlalchemy as sql

from skillyard.errors import UnavailableError
from skillyard_protos.status import Cause

Kind = Literal["registry", "traces"]

FORMATS = {"registry": 1, "traces": 1}

_MIGRATIONS = Path(__file__).with_name("migrations")
# Traces are many, and a power cut may cost the last few. Nothing else may ever be lost.
_PRAGMAS = {
    "registry": ["synchronous = EXTRA"],
    "traces": ["journal_mode = WAL", "synchronous = NORMAL"],
}
_LOCK_SECONDS = 30


class StorageError(UnavailableError):
    """A database cannot be opened, read or written. Nothing was changed."""

    default_cause = Cause.STORAGE_FAILED


class Database:
    """Threads may share one."""

    def __init__(self, path: Path, kind: Kind) -> None:
        self._path, self._kind = path, kind
        url = sql.URL.create("sqlite", database=str(path))
        self._engine = sql.create_engine(url, connect_args={"timeout": _LOCK_SECONDS})
        sql.event.listen(self._engine, "connect", self._set_up)
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise StorageError(f"{path.parent}: {error.strerror}") from error
        try:
            self._migrate()
            metadata = sql.MetaData()
            with self.reading() as db:
                metadata.reflect(db)
        except StorageError:
            self.close()
            raise
        self.tables = metadata.tables

    def close(self) -> None:
        self._engine.dispose()

    def reading(self) -> contextlib.AbstractContextManager[sql.Connection]:
        """All reads in it see one moment."""
        return self._transaction("BEGIN", "read")

    def writing(self) -> contextlib.AbstractContextManager[sql.Connection]:
        """One writer at a time. When it ends, all of it is on disk or none."""
        return self._transaction("BEGIN IMMEDIATE", "written")

    @contextlib.contextmanager
    def _transaction(self, begin: str, verb: str) -> Iterator[sql.Connection]:
        try:
            with self._engine.begin() as db:
                db.exec_driver_sql(begin)
                yield db
        except sql.exc.DBAPIError as error:
            raise StorageError(
                f"the {self._kind} cannot be {verb}: {error.orig} ({self._path})"
            ) from error

    def _set_up(self, connection: Any, _: object) -> None:
        connection.isolation_level = None  # Or sqlite3 would begin transactions by its own rules.
        for pragma in _PRAGMAS[self._kind]:
            connection.execute(f"PRAGMA {pragma}")

    def _migrate(self) -> None:
        table, current = f"{self._kind}_format", FORMATS[self._kind]
        with self.reading() as db:
            tables = sql.inspect(db).get_table_names()
            version = sql.select(sql.column("version_num", sql.Text)).select_from(sql.table(table))
            found = int(db.scalar(version) or 0) if table in tables else 0
        if found > current:
            raise StorageError(
                f"{self._path} was written by a newer Skillyard, in format {found}; this one reads "
                f"up to {current}. Upgrade Skillyard, or restore a backup."
            )
        if tables and not found:
            raise StorageError(f"{self._path} is not a Skillyard {self._kind}")
        if found < current:
            from alembic import command, config  # Slow to import, and seldom needed.

            with self.writing() as db:
                alembic = config.Config(attributes={"connection": db, "version_table": table})
                for option, value in {
                    "script_location": _MIGRATIONS,
                    "version_locations": _MIGRATIONS / self._kind,
                    "path_separator": "newline",
                }.items():
                    alembic.set_main_option(option, str(value).replace("%", "%%"))
                command.upgrade(alembic, "head")
