"""A database at the current format. Its tables are defined once, in the migrations."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import sqlalchemy as sql

from skillyard.errors import UnavailableError
from skillyard_protos.status import Cause
from skillyard_skills.storage.databases import BULK_SECONDS, AddressError, DamagedError, Store
from skillyard_skills.storage.migrations import upgrade
from skillyard_skills.storage.private_files import locked, make_private

Kind = Literal["registry", "traces", "sessions"]

FORMATS = {"registry": 4, "traces": 2, "sessions": 1}

# A search may read millions of traces. No call to a skill waits for one.
_READ_SECONDS = {"registry": 0.0, "traces": 15.0, "sessions": 0.0}
_MIGRATIONS = Path(__file__).with_name("migrations")
# Traces are many, and a power cut may cost the last few. Nothing else may ever be lost.
_PRAGMAS = {
    "registry": ["synchronous = EXTRA"],
    "traces": ["journal_mode = WAL", "synchronous = NORMAL"],
    "sessions": ["journal_mode = WAL", "synchronous = FULL", "secure_delete = ON"],
}


class StorageError(UnavailableError):
    """A database cannot be opened, read or written. Nothing was changed."""

    default_cause = Cause.STORAGE_FAILED


class DamagedFileError(StorageError):
    """A database's file has lost what was stored in it."""


class CommitLostError(StorageError):
    """A change was sent whole and no answer came, so it may be stored after all."""

    default_cause = Cause.OUTCOME_UNKNOWN


class _Text(sql.TypeDecorator[str]):
    """PostgreSQL cannot hold a NUL, which a speaker's text may."""

    impl, cache_ok = sql.Text, True

    def process_bind_param(self, value: str | None, dialect: sql.Dialect) -> str | None:
        return value and value.replace("\0", "\ufffd")


class Database:
    """In the file `path`, or with a `url` in a schema named after the file and its folder."""

    def __init__(self, path: Path, kind: Kind, url: str | None = None) -> None:
        self._kind = kind
        try:
            self._store = Store(path, url, f"{kind}_{path.parent.name}", _PRAGMAS[kind])
        except AddressError as error:
            raise StorageError(str(error)) from None
        metadata = sql.MetaData()
        sql.event.listen(metadata, "column_reflect", _guard_text)
        try:
            if not url:
                self._prepare(path)
            self._migrate(may_be_new=bool(url) or kind != "registry")
            with self.reading() as db:
                metadata.reflect(db)
        except StorageError:
            self.close()
            raise
        self.tables = metadata.tables

    def close(self) -> None:
        self._store.close()

    @contextlib.contextmanager
    def reading(self, seconds: float = 0) -> Iterator[sql.Connection]:
        with (
            self._reporting("read"),
            self._store.reading(seconds or _READ_SECONDS[self._kind]) as db,
        ):
            yield db

    @contextlib.contextmanager
    def writing(self, seconds: float = 0) -> Iterator[sql.Connection]:
        committing = False
        with self._reporting("written"):
            try:
                with self._store.writing(seconds) as db:
                    yield db
                    committing = True
            except sql.exc.DBAPIError as error:
                if committing and error.connection_invalidated:
                    raise CommitLostError(
                        f"the {self._kind} did not confirm the change, which may have been stored; "
                        f"look before trying again ({self._store.place})"
                    ) from error
                raise

    @contextlib.contextmanager
    def _reporting(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (sql.exc.DBAPIError, sql.exc.TimeoutError) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise StorageError(
                f"the {self._kind} cannot be {verb}: {cause} ({self._store.place})"
            ) from error

    def _prepare(self, path: Path) -> None:
        """A registry's file is never seen before it is whole, so an empty one has been damaged."""
        try:
            if self._kind != "registry":
                if not path.exists():
                    path.touch(0o600)
            else:
                with locked(path.parent), self._reporting("created"):
                    self._store.create_file(self._upgrade)
                with self._reporting("read"):
                    self._store.check(every_page=True)
            make_private(path)
        except DamagedError as error:
            raise DamagedFileError(f"{path} {error}") from error
        except OSError as error:
            raise StorageError(f"{path}: {error.strerror}") from error

    def _migrate(self, *, may_be_new: bool) -> None:
        table, current, place = f"{self._kind}_format", FORMATS[self._kind], self._store.place
        with self.reading() as db:
            tables = sql.inspect(db).get_table_names()
            version = sql.select(sql.column("version_num", sql.Text)).select_from(sql.table(table))
            found = int(db.scalar(version) or 0) if table in tables else 0
        if found > current:
            raise StorageError(
                f"{place} was written by a newer Skillyard, in format {found}; this one reads "
                f"up to {current}. Upgrade Skillyard, or restore a backup."
            )
        if not found and not may_be_new:
            raise DamagedFileError(f"{place} is not a Skillyard {self._kind}")
        if tables and not found:
            raise StorageError(f"{place} is not a Skillyard {self._kind}")
        if found < current:
            with self._reporting("created"):
                self._store.create(BULK_SECONDS)
            with self.writing(BULK_SECONDS) as db:
                self._upgrade(db)

    def _upgrade(self, db: sql.Connection) -> None:
        upgrade(db, _MIGRATIONS / self._kind, self._kind)


def _guard_text(inspector: object, table: object, column: dict[str, Any]) -> None:
    if isinstance(column["type"], sql.Text):
        column["type"] = _Text()
