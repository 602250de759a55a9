"""Copies the journal into a backup, and back. No copy ever makes a journal forget a call."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import sqlalchemy as sql

from skillyard_skills.journal import tables
from skillyard_skills.journal.audit import add_terms
from skillyard_skills.journal.opening import Journal, JournalError, add_keys, key_file, open_journal
from skillyard_skills.storage.databases import Store

_PAGE = 500  # A running executor's commit waits for one page at most.
# Each with the column that is null until a call starts. Requests go first, so that a copy of a
# running journal has the commands of each answer in it. Approvals are not copied, since one that
# waited at the time may have run since. Nor are jobs and files.
_TABLES = {
    tables.requests: tables.requests.c.seed,
    tables.commands: tables.commands.c.step,
    tables.confirmations: tables.confirmations.c.outcome,
    tables.audit: tables.audit.c.record,
}
_keys = sql.Table("journal_keys", sql.MetaData(), sql.Column("key", sql.LargeBinary))


@dataclass(frozen=True)
class JournalPlace:
    """As `open_journal` takes them. Its methods raise JournalError."""

    path: Path
    url: str | None = field(default=None, repr=False)
    shared_key: str = field(default="", repr=False)

    def exists(self) -> bool:
        return bool(self.url) or self.path.exists() or key_file(self.path).exists()

    def copy_to(self, backup: Path) -> None:
        """Adds its tables and keys to that SQLite file."""
        if not self.exists():
            return
        with _opened(backup) as copy, self.opened() as journal:
            with copy.writing() as db:
                for table in (*_TABLES, _keys):
                    table.create(db)
                db.execute(_keys.insert(), [{"key": key} for key in journal.keys])
                db.exec_driver_sql(f"PRAGMA user_version = {tables.FORMAT}")
            _add_rows(journal.store, copy)

    def take_from(self, backup: Path) -> None:
        """Adds what that file knows and this journal does not, and takes it out of the file."""
        with _opened(backup) as copy:
            with copy.reading() as db:
                if not (found := db.exec_driver_sql("PRAGMA user_version").scalar()):
                    return
                if found > tables.FORMAT:
                    raise JournalError("its journal was written by a newer Skillyard")
                given = self.shared_key.encode() if self.url else b""
                keys = set(db.scalars(_keys.select())) - {b"", given}
            if self.path.exists():
                add_keys(self.path, keys)  # One of them may be its own, which was lost.
            with self.opened() as journal:
                add_keys(self.path, keys)
                _add_rows(copy, journal.store, indexed=True)
            with copy.writing() as db:
                for table in (*_TABLES, _keys):
                    table.drop(db, checkfirst=True)
                db.exec_driver_sql("PRAGMA user_version = 0")
            copy.vacuum()

    @contextlib.contextmanager
    def opened(self) -> Iterator[Journal]:
        journal = open_journal(self.path, self.url, self.shared_key)
        with contextlib.closing(journal.store):
            yield journal


@contextlib.contextmanager
def _opened(backup: Path) -> Iterator[Store]:
    try:
        with contextlib.closing(Store(backup, None, "", ["synchronous = OFF"])) as store:
            yield store
    except (sql.exc.DBAPIError, sql.exc.TimeoutError) as error:
        cause = getattr(error, "orig", error)
        raise JournalError(f"the journal cannot be copied: {cause}") from error


def _add_rows(source: Store, target: Store, *, indexed: bool = False) -> None:
    """The target's own row stays, unless only the source knows that its call started."""
    with source.reading() as db:
        there = sql.inspect(db).get_table_names()
    for table, started in _TABLES.items():
        (key,), query = table.primary_key, table.select()
        last = key.type.python_type()
        if table is tables.confirmations:  # An open token may be spent or withdrawn after the copy.
            query = query.where(started.is_not(None))
        while table.name in there:
            with source.reading() as db:
                page = db.execute(query.where(key > last).order_by(key).limit(_PAGE))
                if not (rows := {row[key]: row for row in page.mappings()}):
                    break
            last = next(reversed(rows))
            with target.writing() as db:
                ran = [name for name, row in rows.items() if row[started] is not None]
                db.execute(table.delete().where(key.in_(ran), started.is_(None)))
                held = set(db.scalars(sql.select(key).where(key.in_(rows))))
                if new := [dict(row) for name, row in rows.items() if name not in held]:
                    db.execute(table.insert(), new)
                    if indexed and table is tables.audit:
                        add_terms(db, new)
