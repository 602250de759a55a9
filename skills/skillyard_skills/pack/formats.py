"""The formats of a field. Each has one spelling, so that a handler need not guess."""

import base64
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, datetime

BYTES, FILE, TABLE = "bytes", "file", "table"

_FILE_TEXTS = ("id", "name", "media_type", "content")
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


def is_base64(text: str) -> bool:
    """In either alphabet, and padded or not, as protobuf's JSON allows."""
    try:
        base64.b64decode(text + "=" * (-len(text) % 4), b"-_", validate=True)
    except ValueError:
        return False
    return True


def file_fault(file: object) -> str | None:
    """A hint, if `file` neither names a kept file nor holds one."""
    if not isinstance(file, Mapping) or file.keys() - {*_FILE_TEXTS, "size"}:
        return "A file is an object, and its fields are: id, name, media_type, size, content."
    given = {key: value for key, value in file.items() if value is not None}
    if wrong := [key for key in _FILE_TEXTS if not isinstance(given.get(key, ""), str)]:
        return f"A file's {wrong[0]} is a string."
    size = given.get("size", 0)
    if type(size) not in (int, float) or size < 0 or size % 1:
        return "A file's size is a whole number of bytes."
    if not (given.get("id") or (given.get("name") and "content" in given)):
        return "Give a kept file's id, or else a name and the content."
    return None if is_base64(given.get("content", "")) else "Write a file's content in base64."
