"""Limits, speeds, recipes and switches."""

import sqlite3
from functools import partial

from skillyard_skills import Call, SkillError

from .periods import minute
from .simulation import Fields, look_up, one, plant

_NUMBERS = ("set_speed", "temperature_limit", "pressure_limit", "humidity_limit", "vibration_limit")

query_parameters = partial(look_up, ", ".join([*_NUMBERS, "recipe, lubrication, sms, locked"]))
query_temperature_limit = partial(look_up, 'temperature_limit AS "limit"')
query_pressure_limit = partial(look_up, 'pressure_limit AS "limit"')
query_humidity_limit = partial(look_up, 'humidity_limit AS "limit"')
query_vibration_limit = partial(look_up, 'vibration_limit AS "limit"')


def _set_limit(column: str, call: Call, device: str, limit: float) -> Fields:
    with plant(call) as db:
        before = _change(db, call, device, {column: limit})
    return {"device": device, "limit": limit, "previous": before[column]}


set_temperature_limit = partial(_set_limit, "temperature_limit")
set_pressure_limit = partial(_set_limit, "pressure_limit")
set_humidity_limit = partial(_set_limit, "humidity_limit")
set_vibration_limit = partial(_set_limit, "vibration_limit")


def set_speed(call: Call, device: str, speed: int) -> Fields:
    with plant(call) as db:
        before = _change(db, call, device, {"set_speed": speed})
    return {"device": device, "speed": speed, "previous": before["set_speed"]}


def _switch(column: str, call: Call, device: str, enabled: bool) -> Fields:
    with plant(call) as db:
        _change(db, call, device, {column: enabled})
    return {"device": device, "enabled": enabled}


set_auto_lubrication = partial(_switch, "lubrication")
set_alarm_sms = partial(_switch, "sms")


def load_recipe(call: Call, device: str, recipe: str) -> Fields:
    with plant(call) as db:
        speed = one(db, "no_such_recipe", "SELECT * FROM recipes WHERE id = ?", recipe)["set_speed"]
        before = _change(db, call, device, {"recipe": recipe, "set_speed": speed})
        if not before["recipe"]:
            raise SkillError("takes_no_recipe")
        if before["running"]:
            raise SkillError("running")
    return {"device": device, "recipe": recipe, "speed": speed}


def reset_parameters(call: Call, device: str) -> Fields:
    select = f"SELECT recipe, {', '.join(_NUMBERS)} FROM factory_settings WHERE id = ?"
    with plant(call) as db:
        _change(db, call, device, db.execute(select, (device,)).fetchone())
    return {"device": device}


def _lock(locked: bool, call: Call, device: str) -> Fields:
    with plant(call) as db:
        db.execute("UPDATE devices SET locked = ? WHERE id = ?", (locked, device))
    return {"device": device}


lock_parameters = partial(_lock, True)
unlock_parameters = partial(_lock, False)


def _change(db: sqlite3.Connection, call: Call, device: str, settings: Fields) -> Fields:
    """Stores the settings, logs each number that differs, and returns the device as it was."""
    before = one(db, "locked", "SELECT * FROM devices WHERE id = ? AND NOT locked", device)
    for column, value in settings.items():
        db.execute(f"UPDATE devices SET {column} = ? WHERE id = ?", (value, device))
        if column in _NUMBERS and value != before[column]:
            change = (minute(call.now), device, column, before[column], value)
            db.execute("INSERT INTO changes VALUES (?, ?, ?, ?, ?)", change)
    return before
