"""Readings, starting and stopping, and inspection rounds."""

from skillyard_skills import Call, SkillError

from .simulation import Fields, look_up, minute, plant


def query_status(call: Call, device: str) -> Fields:
    return look_up(call, device, state="state", open_alarms="open_alarms")


def query_temperature(call: Call, device: str) -> Fields:
    return look_up(call, device, temperature="temperature")


def query_humidity(call: Call, device: str) -> Fields:
    return look_up(call, device, humidity="humidity")


def query_pressure(call: Call, device: str) -> Fields:
    return look_up(call, device, pressure="pressure")


def query_vibration(call: Call, device: str) -> Fields:
    return look_up(call, device, vibration="vibration")


def query_speed(call: Call, device: str) -> Fields:
    return look_up(call, device, speed="speed")


def query_output(call: Call, device: str) -> Fields:
    return look_up(call, device, parts="parts")


def list_devices(call: Call) -> Fields:
    with plant(call) as db:
        rows = db.execute("SELECT id, name, running FROM devices ORDER BY rowid").fetchall()
    return {"devices": [dict(row) | {"running": bool(row["running"])} for row in rows]}


def start_device(call: Call, device: str) -> Fields:
    return _switch(call, device, running=True)


def stop_device(call: Call, device: str) -> Fields:
    return _switch(call, device, running=False)


def record_inspection(call: Call, device: str) -> Fields:
    with plant(call) as db:
        insert = "INSERT INTO inspections VALUES (?, ?) RETURNING device, time"
        return dict(db.execute(insert, (device, minute(call.now))).fetchone())


def list_inspections(call: Call, device: str) -> Fields:
    with plant(call) as db:
        select = "SELECT time FROM inspections WHERE device = ? ORDER BY rowid DESC LIMIT 5"
        return {"device": device, "times": [row["time"] for row in db.execute(select, (device,))]}


def _switch(call: Call, device: str, *, running: bool) -> Fields:
    with plant(call) as db:
        update = "UPDATE devices SET running = :running WHERE id = :id AND running != :running"
        if not db.execute(update, {"running": running, "id": device}).rowcount:
            raise SkillError("already_running" if running else "already_stopped")
        select = "SELECT id AS device, state FROM readings WHERE id = ?"
        return dict(db.execute(select, (device,)).fetchone())
