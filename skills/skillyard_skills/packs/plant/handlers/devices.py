"""Starting and stopping, and inspection rounds."""

from functools import partial

from skillyard_skills import Call

from .periods import IN_TIMES, bounds, minute
from .simulation import Fields, listed, look_up, one, plant

query_status = partial(look_up, "state, open_alarms")


def list_devices(call: Call) -> Fields:
    return {"devices": listed(call, "SELECT id AS device, running FROM devices ORDER BY rowid")}


def _switch(running: bool, failure: str, call: Call, device: str) -> Fields:
    update = "UPDATE devices SET running = NOT running WHERE id = ? AND running != ? RETURNING id"
    with plant(call) as db:
        one(db, failure, update, device, running)
        select = "SELECT id AS device, state FROM readings WHERE id = ?"
        return dict(db.execute(select, (device,)).fetchone())


start_device = partial(_switch, True, "already_running")
stop_device = partial(_switch, False, "already_stopped")


def record_inspection(call: Call, device: str) -> Fields:
    with plant(call) as db:
        insert = "INSERT INTO inspections VALUES (?, ?) RETURNING device, time"
        return dict(db.execute(insert, (minute(call.now), device)).fetchone())


def list_inspections(call: Call, device: str, period: str | None = None) -> Fields:
    within = IN_TIMES if period else "device = :device"
    select = f"SELECT time FROM inspections WHERE {within} ORDER BY time DESC LIMIT 5"
    rows = listed(call, select, device=device, **bounds(period, call.now))
    return {"device": device, "times": [row["time"] for row in rows]}


def list_due_inspections(call: Call) -> Fields:
    select = """
        SELECT id AS device FROM devices
        WHERE id NOT IN (SELECT device FROM inspections WHERE time >= :today) ORDER BY rowid
    """
    return {"devices": [row["device"] for row in listed(call, select, today=str(call.now.date()))]}
