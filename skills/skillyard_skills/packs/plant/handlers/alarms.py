"""Alarms, and muting them."""

from datetime import datetime, timedelta

from skillyard_skills import Call, SkillError

from .periods import minute
from .simulation import Fields, listed, one, plant

_COLUMNS = 'time, device, quantity, reading, threshold AS "limit"'
_OPEN = f"SELECT number, {_COLUMNS} FROM alarms WHERE NOT acknowledged"
_MUTE = "UPDATE devices SET muted_until = ? WHERE id = ?"


def list_alarms(call: Call, device: str) -> Fields:
    select = f"{_OPEN} AND device = :device ORDER BY number"
    return {"device": device, "alarms": listed(call, select, device=device)}


def list_plant_alarms(call: Call) -> Fields:
    return {"alarms": listed(call, f"{_OPEN} ORDER BY number")}


def query_alarm(call: Call, alarm: int) -> Fields:
    select = (
        f"SELECT number AS alarm, {_COLUMNS}, active, acknowledged FROM alarms WHERE number = ?"
    )
    with plant(call) as db:
        return one(db, "no_such_alarm", select, alarm)


def acknowledge_alarm(call: Call, alarm: int) -> Fields:
    update = "UPDATE alarms SET acknowledged = 1 WHERE number = ? RETURNING number AS alarm, device"
    with plant(call) as db:
        return one(db, "no_such_alarm", update, alarm)


def acknowledge_device_alarms(call: Call, device: str) -> Fields:
    update = "UPDATE alarms SET acknowledged = 1 WHERE device = ? AND NOT acknowledged"
    with plant(call) as db:
        if not (count := db.execute(update, (device,)).rowcount):
            raise SkillError("no_open_alarm")
    return {"device": device, "count": count}


def mute_alarms(call: Call, device: str, minutes: int) -> Fields:
    """Replaces any earlier mute, so repeats do not add up."""
    until = call.now + timedelta(minutes=minutes)
    with plant(call) as db:
        db.execute(_MUTE, (until.timestamp(), device))
    return {"device": device, "until": minute(until)}


def unmute_alarms(call: Call, device: str) -> Fields:
    with plant(call) as db:
        db.execute(_MUTE, (0, device))
    return {"device": device}


def list_muted_devices(call: Call) -> Fields:
    select = "SELECT id AS device, muted_until AS until FROM devices WHERE muted_until > :now"
    mutes = listed(call, select, now=call.now.timestamp())
    for mute in mutes:
        mute["until"] = minute(datetime.fromtimestamp(mute["until"], call.now.tzinfo))
    return {"mutes": mutes}
