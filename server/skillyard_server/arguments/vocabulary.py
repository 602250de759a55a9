"""Units and cue words, read from data files."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

from skillyard.normalize import fold


@dataclass(frozen=True)
class Unit:
    dimension: str
    factor: Fraction = Fraction(1)
    offset: Fraction = Fraction(0)

    def to(self, other: "Unit", value: Fraction) -> Fraction:
        return (value * self.factor + self.offset - other.offset) / other.factor


def unit_named(name: str) -> Unit:
    """A unit that we do not know is a dimension of its own, and converts to nothing."""
    return spellings().get(fold(name)) or _units().get(fold(name)) or Unit(fold(name))


@cache
def spellings() -> dict[str, Unit]:
    return {
        spelling: _units()[name]
        for language in _languages()
        for name, words in language["units"].items()
        for spelling in words
    }


@cache
def cue(name: str) -> re.Pattern[str]:
    """One pattern for every language's cues of one kind."""
    return re.compile("|".join(p for language in _languages() for p in language["patterns"][name]))


@cache
def _units() -> dict[str, Unit]:
    table = yaml.safe_load((files(__package__) / "units.yaml").read_bytes())
    return {
        name: Unit(
            unit["dimension"], Fraction(unit.get("factor", 1)), Fraction(unit.get("offset", 0))
        )
        for name, unit in table.items()
    }


@cache
def _languages() -> list[Any]:
    paths = sorted((files(__package__) / "languages").iterdir(), key=lambda path: path.name)
    return [yaml.safe_load(path.read_bytes()) for path in paths]
