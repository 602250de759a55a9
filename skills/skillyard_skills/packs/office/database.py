"""The office's SQLite database. It makes up three orders a day, up to today. Money is in fen."""

import random
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, timedelta

from skillyard_skills import Call

REGIONS = {"EAST": "华东", "SOUTH": "华南", "NORTH": "华北"}

_FIRST_NUMBER, _DAYS_BEFORE = 10001, 400
_TABLES = (
    "orders (id TEXT PRIMARY KEY, day TEXT, region TEXT, customer TEXT, amount INTEGER)",
    "refunds (id INTEGER PRIMARY KEY, order_id TEXT, amount INTEGER, caller TEXT, time TEXT)",
    "outbox (department TEXT, name TEXT, content BLOB, caller TEXT, time TEXT)",
)
ORDERS = """
    SELECT id AS "order", day, customer, amount / 100.0 AS amount,
        (SELECT total(amount) FROM refunds WHERE order_id = orders.id) / 100.0 AS refunded
    FROM orders WHERE region IN (SELECT value FROM json_each(?))
"""


@contextmanager
def office(call: Call) -> Iterator[sqlite3.Connection]:
    """One transaction."""
    with closing(sqlite3.connect(call.data_dir / "office.db", isolation_level=None)) as db, db:
        db.row_factory = sqlite3.Row
        db.execute("BEGIN IMMEDIATE")
        for table in _TABLES:
            db.execute(f"CREATE TABLE IF NOT EXISTS {table}")
        _add_orders(db, call.now.date())
        yield db


def _add_orders(db: sqlite3.Connection, today: date) -> None:
    count, last = db.execute("SELECT count(*), max(day) FROM orders").fetchone()
    day = date.fromisoformat(last) if last else today - timedelta(_DAYS_BEFORE)
    while (day := day + timedelta(1)) <= today:
        for region in REGIONS:
            number, customer = _FIRST_NUMBER + count, f"C-0{count % 6 + 1}"
            amount = random.Random(number).randrange(1000, 20000) * 100
            row = (f"SO{number}", day.isoformat(), region, customer, amount)
            db.execute("INSERT INTO orders VALUES (?, ?, ?, ?, ?)", row)
            count += 1
