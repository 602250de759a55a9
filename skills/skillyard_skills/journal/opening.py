"""Opens the journal: creates or migrates it, and refuses one that has lost what it knew."""

import contextlib
import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import sqlalchemy as sql

from skillyard_skills.access.tokens import hashed
from skillyard_skills.journal import tables
from skillyard_skills.journal.sealing import Seal
from skillyard_skills.storage.databases import BULK_SECONDS, AddressError, DamagedError, Store
from skillyard_skills.storage.migrations import upgrade
from skillyard_skills.storage.private_files import atomic_write, locked, make_private

# A commit deletes the rollback file. Only EXTRA keeps a power cut from bringing it back.
_PRAGMAS = ["synchronous = EXTRA", "secure_delete = ON"]
_KEY_LENGTH = 32

JOURNAL_FILE = "journal.db"


class JournalError(Exception):
    """The journal cannot be opened."""


@dataclass(frozen=True)
class Journal:
    store: Store
    keys: Sequence[bytes] = field(repr=False)
    """They protect the rows of ids that can be guessed. The first seals new rows, and is empty for
    a shared journal that was given none."""

    def seal(self, token_or_id: str) -> Seal:
        return Seal(self.keys, hashed(token_or_id))


def open_journal(path: Path, url: str | None = None, shared_key: str = "") -> Journal:
    """With the `url` of a PostgreSQL database, several executors share one, and `shared_key`."""
    with contextlib.ExitStack() as on_failure:
        try:
            store = Store(path, url, "journal", _PRAGMAS)
        except AddressError as error:
            raise JournalError(error) from None
        on_failure.callback(store.close)
        try:
            key = _open_shared(store, shared_key.encode()) if url else _open_file(store, path)
            keys = dict.fromkeys([key, *_keys_beside(path), b""])
        except DamagedError as error:
            raise JournalError(
                f"{path} {error}, so it cannot tell which writes have run. Put back a copy of it "
                f"and of {key_file(path).name}; or move both away, and then restore a backup or "
                "begin a new journal. A later message that is sent again may then run again"
            ) from error
        except (sql.exc.DBAPIError, sql.exc.TimeoutError, OSError) as error:
            raise JournalError(f"{store.place}: {getattr(error, 'orig', error)}") from error
        on_failure.pop_all()
        return Journal(store, list(keys))


def key_file(path: Path) -> Path:
    return path.with_suffix(".key")


def add_keys(path: Path, keys: Collection[bytes]) -> None:
    """Those of rows that come from another journal. Raises OSError."""
    with locked(path.parent):
        held = _keys_beside(path)
        if new := sorted(set(keys).difference(held)):
            with atomic_write(key_file(path)) as draft:
                draft.write_bytes(b"\n".join([*held, *new]))


def _open_shared(store: Store, key: bytes) -> bytes:
    """Once one executor has had a key, all need it, or they could not read each other's rows."""
    if 0 < len(key) < _KEY_LENGTH:
        raise JournalError(f"SKILLYARD_JOURNAL_KEY needs {_KEY_LENGTH} random characters or more")
    store.create()
    with store.writing(BULK_SECONDS) as db:
        _migrate(db, _format(db, store), key)
        known = db.scalar(tables.keys.select())
        if known not in (None, hashed(key.hex())):
            raise JournalError(
                f"give the SKILLYARD_JOURNAL_KEY that the other servers of {store.place} have. If "
                "it is lost, stop them, empty the table `keys` there, and give them all a new one"
            )
        if key and not known:
            db.execute(tables.keys.insert().values(key_hash=hashed(key.hex())))
    return key


def _open_file(store: Store, path: Path) -> bytes:
    """Returns its key, which is written after it. So a key alone is no first start."""
    with locked(path.parent):
        if key_file(path).exists() and not path.exists():
            raise DamagedError("is missing")
        store.create_file(lambda db: _migrate(db, 0, b""))
        make_private(path)
        store.check()
        with store.reading() as db:
            if (found := _format(db, store)) < 1:
                raise DamagedError("is not a Skillyard journal")
            known = db.scalar(tables.keys.select()) if found > 1 else None
        if not (known or _keys_beside(path)):
            with atomic_write(key_file(path)) as new:
                new.write_text(secrets.token_hex(32))
        own = (key for key in _keys_beside(path) if known in (None, hashed(key.hex())))
        if not (key := next(own, b"")):
            raise DamagedError(f"does not have its own {key_file(path).name} beside it")
        if found == 1:
            store.vacuum()  # It left deleted rows in free pages.
        if found < tables.FORMAT or not known:
            with store.writing() as db:
                _migrate(db, found, key)
                if not known:
                    db.execute(tables.keys.insert().values(key_hash=hashed(key.hex())))
    return key


def _keys_beside(path: Path) -> list[bytes]:
    return key_file(path).read_bytes().split() if key_file(path).exists() else []


def _format(db: sql.Connection, store: Store) -> int:
    asked = {
        "sqlite": "PRAGMA user_version",
        "postgresql": "SELECT obj_description(to_regclass('confirmations'))",
    }
    if (found := int(db.exec_driver_sql(asked[db.dialect.name]).scalar() or 0)) > tables.FORMAT:
        raise JournalError(f"{store.place} was written by a newer Skillyard")
    return found


def _migrate(db: sql.Connection, found: int, key: bytes) -> None:
    """The format is marked where 0.1.0 looks for it, so that it refuses a newer journal."""
    if found == tables.FORMAT:
        return
    if found:
        upgrade(db, Path(__file__).with_name("migrations"), "journal", found, journal_key=key)
    else:
        tables.metadata.create_all(db)  # A first start does not wait for Alembic's import.
    marks = {
        "sqlite": "PRAGMA user_version = {}",
        "postgresql": "COMMENT ON TABLE confirmations IS '{}'",
    }
    db.exec_driver_sql(marks[db.dialect.name].format(tables.FORMAT))
