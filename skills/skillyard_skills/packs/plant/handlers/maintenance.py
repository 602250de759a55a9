"""Planned maintenance."""

import datetime

from skillyard_skills import Call, SkillError

from .periods import IN_DAYS, bounds
from .simulation import Fields, listed, one, plant


def schedule_maintenance(call: Call, device: str, date: str) -> Fields:
    if (day := _day(date)) < str(call.now.date()):
        raise SkillError("past")
    insert = "INSERT OR IGNORE INTO maintenance VALUES (?, ?) RETURNING device, day AS date"
    with plant(call) as db:
        return one(db, "already_booked", insert, day, device)


def list_maintenance(call: Call, device: str | None = None, period: str | None = None) -> Fields:
    within = bounds(period or f"{call.now.date()}/{datetime.date.max}", call.now)
    select = f"SELECT day, device FROM maintenance WHERE {IN_DAYS} ORDER BY day, device"
    return {"bookings": listed(call, select, device=device, **within)}


def cancel_maintenance(call: Call, device: str, date: str | None = None) -> Fields:
    """With no date, it cancels a device's only booking, and never several."""
    delete = """
        DELETE FROM maintenance WHERE device = ? AND day >= ? AND day = ifnull(?, day)
        RETURNING device, day AS date
    """
    with plant(call) as db:
        rows = db.execute(delete, (device, str(call.now.date()), date and _day(date))).fetchall()
        if len(rows) != 1:
            raise SkillError("several_bookings" if rows else "no_booking")
        return dict(rows[0])


def _day(text: str) -> str:
    try:
        return str(datetime.date.fromisoformat(text))
    except ValueError:
        raise SkillError("bad_date") from None
