"""Calendar arithmetic. Weeks start on Monday, and belong to the month or year of their Thursday."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import datetime, timedelta

from skillyard_server.arguments.offers import INEXACT, Fault
from skillyard_server.arguments.quantities import Quantity

DAY, WEEK = timedelta(days=1), timedelta(weeks=1)


class UnclearError(Exception):
    """The words name no one period."""

    def __init__(self, fault: Fault = INEXACT) -> None:
        self.fault = fault


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime
    """Left out. The same as `start` for an instant."""
    rough: bool = False
    """Its day is known and its hours are not, as those of 昨晚 are not."""

    @property
    def is_instant(self) -> bool:
        return self.start == self.end

    @property
    def is_in_a_day(self) -> bool:
        return self.end <= midnight(self.start) + DAY


def midnight(moment: datetime) -> datetime:
    return moment.replace(hour=0, minute=0, second=0, microsecond=0)


def days_from(moment: datetime, count: int = 1) -> Period:
    return Period(midnight(moment), midnight(moment) + count * DAY)


def week_of(moment: datetime) -> Period:
    return days_from(moment - moment.weekday() * DAY, 7)


def months_around(moment: datetime, size: int, shift: int = 0) -> Period:
    """The month, quarter or year (`size` 1, 3 or 12) of a moment, or the one `shift` away."""
    first = midnight(moment).replace(day=1)
    start = plus_months(first, shift * size - (moment.month - 1) % size)
    return Period(start, plus_months(start, size))


def whole_weeks(period: Period) -> Period:
    return Period(week_of(period.start + 3 * DAY).start, week_of(period.end + 3 * DAY).start)


def plus_months(moment: datetime, months: int) -> datetime:
    years, month = divmod(moment.month - 1 + months, 12)
    last = monthrange(moment.year + years, month + 1)[1]
    return moment.replace(moment.year + years, month + 1, min(moment.day, last))


def is_whole_days(span: Quantity) -> bool:
    """24小时 is counted by the clock, and 1天 by the calendar."""
    units = [term.units[0] for term in span.terms]
    by_day = all(unit.dimension == "calendar" or unit.factor >= 86400 for unit in units)
    return by_day and span.part_in("day").denominator == 1


def moved(moment: datetime, span: Quantity, direction: int) -> datetime:
    months = span.part_in("month")
    if months.denominator > 1:
        raise UnclearError
    moment = plus_months(moment, direction * int(months))
    seconds = direction * float(span.part_in("second"))
    if is_whole_days(span):
        return moment + timedelta(seconds=seconds)
    # Hours that pass, across a change of the clocks too.
    return datetime.fromtimestamp(moment.timestamp() + seconds, moment.tzinfo)
