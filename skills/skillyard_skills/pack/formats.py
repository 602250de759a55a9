"""The formats of a string field. Each has one spelling, so that a handler need not guess."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime

_DATE = r"\d{4}-\d\d-\d\d"
_DATE_TIME = rf"{_DATE}T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:[0-5]\d)"


@dataclass(frozen=True)
class Format:
    expected: str
    pattern: str
    read: Callable[[str], object]

    def fault(self, text: str) -> str | None:
        """A hint, if `text` is not of this format."""
        if not re.fullmatch(self.pattern, text, re.ASCII):
            return f"Write {self.expected}."
        try:
            self.read(text)
        except ValueError as error:
            return f"There is no such time: {error}."
        return None


def _interval(text: str) -> tuple[datetime, datetime]:
    start, end = map(datetime.fromisoformat, text.split("/"))
    if start >= end:
        raise ValueError("an interval ends after it starts")
    return start, end


FORMATS = {
    "date": Format("a date as YYYY-MM-DD", _DATE, date.fromisoformat),
    "date-time": Format(
        "a time with its offset, as YYYY-MM-DDThh:mm:ss+hh:mm", _DATE_TIME, datetime.fromisoformat
    ),
    "interval": Format(
        "an interval as start/end, each YYYY-MM-DDThh:mm:ss+hh:mm",
        f"{_DATE_TIME}/{_DATE_TIME}",
        _interval,
    ),
}
