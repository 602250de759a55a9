"""Repair work orders."""

import sqlite3
from functools import partial

from skillyard_skills import Call, SkillError

from .periods import local, minute
from .simulation import Fields, listed, one, plant

_OPEN = "SELECT number, time, device, crew, part, due FROM work_orders WHERE state = 'OPEN'"


def create_work_order(
    call: Call,
    device: str,
    priority: str = "PRIORITY_NORMAL",
    part: str | None = None,
    note: str | None = None,
) -> Fields:
    insert = """
        INSERT INTO work_orders (number, time, device, priority, part, note)
        SELECT max(number) + 1, ?, ?, ?, ?, ? FROM work_orders
        RETURNING number AS "order", device, state, priority
    """
    with plant(call) as db:
        return dict(db.execute(insert, (minute(call.now), device, priority, part, note)).fetchone())


def list_work_orders(call: Call, device: str | None = None) -> Fields:
    select = f"{_OPEN} AND device = ifnull(:device, device) ORDER BY number"
    return {"device": device, "orders": listed(call, select, device=device)}


def list_crew_work_orders(call: Call, crew: str) -> Fields:
    select = f"{_OPEN} AND crew = :crew ORDER BY number"
    return {"crew": crew, "orders": listed(call, select, crew=crew)}


def list_overdue_work_orders(call: Call) -> Fields:
    return {"orders": listed(call, f"{_OPEN} AND due < :now ORDER BY due", now=minute(call.now))}


def query_work_order(call: Call, order: int) -> Fields:
    with plant(call) as db:
        return _order(db, order)


def _amend(call: Call, order: int, **values: str) -> Fields:
    """Sets columns of an open order, and answers with them."""
    with plant(call) as db:
        device = _open_order(db, order)["device"]
        for column, value in values.items():
            db.execute(f"UPDATE work_orders SET {column} = ? WHERE number = ?", (value, order))
    return {"order": order, "device": device} | values


close_work_order = partial(_amend, state="CLOSED")
cancel_work_order = partial(_amend, state="CANCELLED")
assign_work_order = set_work_order_priority = _amend


def set_work_order_deadline(call: Call, order: int, due: str) -> Fields:
    try:
        moment = local(due, call.now)
    except (ValueError, OverflowError):
        raise SkillError("bad_time") from None
    if moment < call.now:
        raise SkillError("past")
    return _amend(call, order, due=minute(moment))


def add_work_order_note(call: Call, order: int, note: str) -> Fields:
    update = "UPDATE work_orders SET note = ifnull(note || ' / ', '') || ? WHERE number = ?"
    with plant(call) as db:
        device = _open_order(db, order)["device"]
        db.execute(update, (note, order))
    return {"order": order, "device": device, "note": note}


def reopen_work_order(call: Call, order: int) -> Fields:
    update = """
        UPDATE work_orders SET state = 'OPEN' WHERE number = ? AND state != 'CANCELLED'
        RETURNING number AS "order", device, state
    """
    with plant(call) as db:
        _order(db, order)
        return one(db, "cancelled", update, order)


def _order(db: sqlite3.Connection, number: int) -> Fields:
    select = """
        SELECT number AS "order", device, state, priority, crew, part, due, note
        FROM work_orders WHERE number = ?
    """
    return one(db, "no_such_order", select, number)


def _open_order(db: sqlite3.Connection, number: int) -> Fields:
    if (order := _order(db, number))["state"] != "OPEN":
        raise SkillError("not_open")
    return order
