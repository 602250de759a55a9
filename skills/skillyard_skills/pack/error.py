"""How a faulty pack is reported."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Self

from pydantic import ValidationError

_FAULTS_SHOWN = 10


class PackError(Exception):
    """A pack cannot be used. Each fault names the file and, where there is one, the field."""

    def __init__(self, *places_and_cause: object) -> None:
        super().__init__(": ".join(str(part) for part in places_and_cause if part != ""))
        self.faults = [str(self)]

    @classmethod
    def of(cls, faults: Iterable[str]) -> Self:
        distinct = list(dict.fromkeys(faults))
        error = cls("; ".join(distinct))
        error.faults = distinct
        return error

    @classmethod
    def from_validation(cls, error: ValidationError, *places: object) -> Self:
        faults = (
            ": ".join(filter(None, [".".join(map(str, fault["loc"])), fault["msg"]]))
            for fault in error.errors()[:_FAULTS_SHOWN]
        )
        return cls(*places, "; ".join(faults))


class Faults:
    """Lets the checks go on after one fails, since one changed field may break many cards."""

    def __init__(self) -> None:
        self._found: list[str] = []

    def add(self, *places_and_cause: object) -> None:
        self._found += PackError(*places_and_cause).faults

    @contextlib.contextmanager
    def collected(self) -> Iterator[None]:
        try:
            yield
        except PackError as error:
            self._found += error.faults

    def raise_any(self) -> None:
        if self._found:
            raise PackError.of(self._found)
