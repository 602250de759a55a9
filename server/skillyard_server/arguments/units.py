"""Units of measure, and how they are spelled."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from importlib.resources import files

import yaml

from skillyard.normalize import fold
from skillyard_server.arguments.vocabulary import languages


@dataclass(frozen=True)
class Unit:
    dimension: str
    factor: Fraction = Fraction(1)
    offset: Fraction = Fraction(0)
    plain: bool = False

    def to(self, other: "Unit", value: Fraction) -> Fraction:
        return (value * self.factor + self.offset - other.offset) / other.factor


def unit_named(name: str) -> Unit:
    """A contract's unit. One that we do not know is a dimension of its own."""
    name = fold(name)
    if unit := _units().get(name.replace(" ", "_")):
        return unit
    first, *others = spellings().get(name.replace("_", " ")) or [Unit(name)]
    # Without its capitals, mw is either of two powers.
    return Unit(name) if any(unit.dimension == first.dimension for unit in others) else first


@cache
def spellings() -> dict[str, tuple[Unit, ...]]:
    """Some words name several units, as 度 does. They come in the order of units.yaml."""
    found = defaultdict(list)
    for name, unit in _units().items():
        for language in languages():
            for spelling in language["units"].get(name, ()):
                found[fold(spelling)].append(unit)
    return {spelling: tuple(dict.fromkeys(units)) for spelling, units in found.items()}


@cache
def _units() -> dict[str, Unit]:
    dimensions = yaml.safe_load((files(__package__) / "units.yaml").read_bytes())
    return {
        name: Unit(
            dimension,
            Fraction(unit.get("factor", 1)),
            Fraction(unit.get("offset", 0)),
            unit.get("plain", False),
        )
        for dimension, units in dimensions.items()
        for name, unit in units.items()
    }
