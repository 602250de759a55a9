"""A small plant in SQLite. Readings follow from the settings, and alarms from the readings."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from importlib.resources import files
from typing import Any

from skillyard_skills import Call

Fields = dict[str, Any]

_RAISE_ALARMS = """
    INSERT INTO alarms (device, quantity, reading, threshold)
    SELECT device, quantity, reading, threshold FROM breaches
    WHERE muted_until <= ?
      AND (device, quantity) NOT IN (SELECT device, quantity FROM alarms WHERE active)
"""
_END_ALARMS = """
    UPDATE alarms SET active = 0
    WHERE active AND (device, quantity) NOT IN (SELECT device, quantity FROM breaches)
"""


@contextmanager
def plant(call: Call) -> Iterator[sqlite3.Connection]:
    """One transaction on the plant, which is built on first use."""
    with closing(sqlite3.connect(call.data_dir / "plant.db")) as db, db:
        db.row_factory = sqlite3.Row
        db.execute("BEGIN IMMEDIATE")
        if not db.execute("PRAGMA user_version").fetchone()[0]:
            # executescript() would commit, and let a second first use build the plant again.
            for statement in (files(__package__) / "plant.sql").read_text("utf-8").split(";"):
                db.execute(statement)
        _watch_limits(db, call)
        yield db
        _watch_limits(db, call)


def look_up(call: Call, device: str, **columns: str) -> Fields:
    """The device, and for each keyword the named column of its readings and settings."""
    with plant(call) as db:
        row = db.execute("SELECT * FROM readings WHERE id = ?", (device,)).fetchone()
    return {"device": row["id"]} | {field: row[column] for field, column in columns.items()}


def minute(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%d %H:%M")


def _watch_limits(db: sqlite3.Connection, call: Call) -> None:
    db.execute(_END_ALARMS)
    db.execute(_RAISE_ALARMS, (call.now.timestamp(),))
