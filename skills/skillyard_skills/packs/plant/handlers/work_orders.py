"""Repair work orders."""

import sqlite3

from skillyard_skills import Call, SkillError

from .simulation import Fields, plant


def create_work_order(call: Call, device: str) -> Fields:
    with plant(call) as db:
        insert = "INSERT INTO work_orders (device) VALUES (?) RETURNING number"
        return _order(db, db.execute(insert, (device,)).fetchone()["number"])


def list_work_orders(call: Call) -> Fields:
    select = """
        SELECT number, device, name AS device_name FROM work_orders JOIN devices ON id = device
        WHERE state = 'OPEN' ORDER BY number
    """
    with plant(call) as db:
        return {"orders": [dict(row) for row in db.execute(select)]}


def query_work_order(call: Call, order: int) -> Fields:
    with plant(call) as db:
        return _order(db, order)


def close_work_order(call: Call, order: int) -> Fields:
    return _end(call, order, "CLOSED")


def cancel_work_order(call: Call, order: int) -> Fields:
    return _end(call, order, "CANCELLED")


def _end(call: Call, order: int, state: str) -> Fields:
    with plant(call) as db:
        if _order(db, order)["state"] != "OPEN":
            raise SkillError("not_open")
        db.execute("UPDATE work_orders SET state = ? WHERE number = ?", (state, order))
        return _order(db, order)


def _order(db: sqlite3.Connection, number: int) -> Fields:
    select = 'SELECT number AS "order", device, state FROM work_orders WHERE number = ?'
    if row := db.execute(select, (number,)).fetchone():
        return dict(row)
    raise SkillError("no_such_order")
