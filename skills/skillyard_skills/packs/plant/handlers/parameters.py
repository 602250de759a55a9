"""Limits and speeds."""

from skillyard_skills import Call

from .simulation import Fields, look_up, plant


def query_temperature_limit(call: Call, device: str) -> Fields:
    return look_up(call, device, limit="temperature_limit")


def query_pressure_limit(call: Call, device: str) -> Fields:
    return look_up(call, device, limit="pressure_limit")


def set_temperature_limit(call: Call, device: str, limit: float) -> Fields:
    return _set(call, device, "temperature_limit", limit, field="limit")


def set_pressure_limit(call: Call, device: str, limit: float) -> Fields:
    return _set(call, device, "pressure_limit", limit, field="limit")


def set_speed(call: Call, device: str, speed: int) -> Fields:
    return _set(call, device, "set_speed", speed, field="speed")


def _set(call: Call, device: str, column: str, value: float, field: str) -> Fields:
    with plant(call) as db:
        previous = db.execute("SELECT * FROM devices WHERE id = ?", (device,)).fetchone()
        update = f"UPDATE devices SET {column} = ? WHERE id = ? RETURNING *"
        stored = db.execute(update, (value, device)).fetchone()
    return {"device": stored["id"], field: stored[column], "previous": previous[column]}
