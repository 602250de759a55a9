"""A request's dates and intervals, as the plant's tables hold them."""

from datetime import date, datetime, timedelta

from skillyard_skills import SkillError

# Conditions over what `bounds` returns, and an optional `device`.
IN_DAYS = "day BETWEEN :first AND :last AND device = ifnull(:device, device)"
IN_TIMES = "time >= :start AND time < :end AND device = ifnull(:device, device)"

_DEFAULT_DAYS = 7


def minute(moment: datetime) -> str:
    return moment.isoformat(" ", "minutes")[:16]


def local(text: str, now: datetime) -> datetime:
    """A date or a time, on the plant's clock."""
    moment = datetime.fromisoformat(text)
    return moment.astimezone(now.tzinfo) if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)


def bounds(period: str | None, now: datetime) -> dict[str, str]:
    """An interval, by default the last seven days: its times, its whole days, and their span."""
    today = now.date()
    period = period or f"{today - timedelta(_DEFAULT_DAYS - 1)}/{today + timedelta(1)}"
    try:
        start, end = period.split("/")
        # The days are the speaker's own, in whichever time zone they were said.
        first = datetime.fromisoformat(start).date()
        last = (datetime.fromisoformat(end) - timedelta(microseconds=1)).date()
        times = {"start": minute(local(start, now)), "end": minute(local(end, now))}
    except (ValueError, OverflowError):
        raise SkillError("bad_period") from None
    if times["start"] >= times["end"]:
        raise SkillError("bad_period")
    return times | {"first": str(first), "last": str(last), "span": _span(first, last)}


def _span(first: date, last: date) -> str:
    return str(first) if first == last else f"{first} ~ {last}"
