"""How a field with no `format` wants a date or a time written, by its description."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, tzinfo

from skillyard_server.arguments.fields import Field, Kind
from skillyard_server.arguments.guesses.hints import TIMES, Hint, Role
from skillyard_server.arguments.vocabulary import cue

ISO = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?:([t ])\d\d:\d\d(:\d\d)?(z)?)?")
_DAY = r"yyyy([-/.]?)mm(?:\1dd)?|(?:mm([-/.])dd\2|dd([-/.])mm\3)yyyy"
_CLOCK = r"hh:mm(?::ss)?"
_STATED = re.compile(rf"(?<![a-z])(?:(?:{_DAY})(?:[t ]{_CLOCK}z?)?|{_CLOCK})")
_CODES = {"hh:mm": "%H:%M", "yyyy": "%Y", "mm": "%m", "dd": "%d", "ss": "%S", "t": "T", "z": "Z"}


@dataclass(frozen=True, order=True)
class Layout:
    pattern: str
    """For `strftime`. Empty when the description does not say, and the words are copied."""
    day: bool
    clock: bool

    @classmethod
    def of(cls, field: Field, hint: Hint) -> "Layout | None":
        if field.kind != Kind.TEXT or field.format:
            return None
        timed, pattern = hint.role in TIMES, ""
        if stated := _STATED.search(hint.description):
            pattern = re.sub("|".join(_CODES), lambda part: _CODES[part[0]], stated[0])
        elif timed and (sample := ISO.search(hint.description)):
            joint, seconds, zone = sample.groups("")
            clock = f"{joint.upper()}%H:%M{':%S' * bool(seconds)}{zone.upper()}"
            pattern = "%Y-%m-%d" + clock * bool(joint)
        elif cue("iso_format").search(hint.description):
            pattern = "%Y-%m-%d" + "T%H:%M:%S" * (hint.role != Role.DATE)
        if pattern:
            return cls(pattern, "%Y" in pattern, "%H" in pattern)
        return cls("", hint.role != Role.CLOCK, hint.role != Role.DATE) if timed else None

    def written(self, text: str, zone: tzinfo | None) -> Iterator[tuple[int, int, datetime]]:
        """What normalized `text` has in this layout already, and the time grammar would not read:
        only the layout says which of 05/12/2026 is the month."""
        if not self.day or (self.pattern.startswith("%Y") and not self.clock) or not self.pattern:
            return
        shape = re.sub("%[a-z]", r"\\d\\d", re.escape(self.pattern).replace("%Y", r"\d{4}").lower())
        for match in re.finditer(rf"(?<![\d:/-]){shape}(?![\d:/-])", text):
            with suppress(ValueError):
                yield *match.span(), datetime.strptime(match[0], self.pattern).replace(tzinfo=zone)
