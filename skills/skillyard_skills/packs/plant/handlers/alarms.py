"""Alarms, and muting them."""

from datetime import timedelta

from skillyard_skills import Call, SkillError

from .simulation import Fields, minute, plant

_MUTE = "UPDATE devices SET muted_until = ? WHERE id = ?"


def list_alarms(call: Call, device: str) -> Fields:
    select = """
        SELECT number, quantity, reading, threshold AS "limit" FROM alarms
        WHERE device = ? AND NOT acknowledged ORDER BY number
    """
    with plant(call) as db:
        return {"device": device, "alarms": [dict(row) for row in db.execute(select, (device,))]}


def acknowledge_alarm(call: Call, alarm: int) -> Fields:
    update = "UPDATE alarms SET acknowledged = 1 WHERE number = ? RETURNING number AS alarm, device"
    with plant(call) as db:
        if row := db.execute(update, (alarm,)).fetchone():
            return dict(row)
    raise SkillError("no_such_alarm")


def mute_alarms(call: Call, device: str, minutes: int) -> Fields:
    until = call.now + timedelta(minutes=minutes)
    with plant(call) as db:
        db.execute(_MUTE, (until.timestamp(), device))
    return {"device": device, "until": minute(until)}


def unmute_alarms(call: Call, device: str) -> Fields:
    with plant(call) as db:
        db.execute(_MUTE, (0, device))
    return {"device": device}
