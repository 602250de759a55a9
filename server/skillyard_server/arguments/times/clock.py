"""The time of day that a phrase names."""

from datetime import timedelta

from skillyard_server.arguments.offers import AMBIGUOUS, INVALID
from skillyard_server.arguments.times.atoms import Slots
from skillyard_server.arguments.times.calendars import Period, UnclearError

CLOCK_SLOTS = {"period", "meridiem", "hour", "minute", "second", "minutes_to", "padded"}
# The hours that go with each word. 晚上12点 ends its day, and 晚上2点 may be on either day.
_HOURS = {
    "am": range(12),
    "pm": range(12, 24),
    "dawn": range(7),
    "early": range(1, 12),
    "morning": range(1, 13),
    "noon": range(10, 15),
    "afternoon": range(12, 21),
    "evening": range(16, 25),
}
# The parts of a day whose ends speakers agree on.
_PARTS = {"morning": (0, 12), "afternoon": (12, 18)}


def readings(slots: Slots) -> list[timedelta]:
    """Each time since midnight that the words allow: 3点 has two."""
    hour, minute, second = slots["hour"], slots.get("minute", 0), slots.get("second", 0)
    if minute > 59 or second > 59 or (hour, minute, second) > (24, 0, 0):
        raise UnclearError(INVALID)
    words = [slots[slot] for slot in ("period", "meridiem") if slot in slots]
    if hour > 12 or (not words and (hour == 0 or "padded" in slots or "second" in slots)):
        hours = [hour]
    else:
        hours = list(range(hour % 12, 25 if words else 24, 12))
    hours = [hour for hour in hours if all(hour in _HOURS[word] for word in words)]
    if not hours:
        raise UnclearError(AMBIGUOUS)
    minute -= slots.get("minutes_to", 0)
    return [timedelta(hours=hour, minutes=minute, seconds=second) for hour in hours]


def time_of_day(slots: Slots) -> timedelta:
    """With no word for it, 7点 to 12点 are by day, and 3点 may be by day or by night."""
    found = readings(slots)
    if len(found) > 1 and slots["hour"] < 7:
        raise UnclearError(AMBIGUOUS)
    return found[-1 if slots["hour"] == 12 else 0]


def part_of(day: Period, period: str) -> Period:
    if period not in _PARTS:
        return Period(day.start, day.end, rough=True)
    start, end = (day.start + timedelta(hours=hour) for hour in _PARTS[period])
    return Period(start, end)
