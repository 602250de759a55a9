"""Units of measure, and how they are spelled."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from importlib.resources import files

import yaml

from skillyard.text.normalize import fold
from skillyard_server.arguments.vocabulary import languages, table


@dataclass(frozen=True)
class Unit:
    dimension: str
    factor: Fraction = Fraction(1)
    offset: Fraction = Fraction(0)
    plain: bool = False
    power: int = 1
    """10,000 for a contract that counts in 万元."""

    @property
    def is_money(self) -> bool:
        """A currency's dimension is its ISO code."""
        return self.dimension.isupper()

    def to(self, other: "Unit", value: Fraction) -> Fraction:
        return (value * self.factor + self.offset - other.offset) / other.factor


def unit_named(name: str) -> Unit:
    """A contract's unit. One that we do not know is a dimension of its own."""
    name = fold(name)
    if unit := _units().get(name.replace(" ", "_")):
        return unit
    if name[:1] in table("powers") and name not in spellings() and name[1:] in spellings():
        power, base = table("powers")[name[0]], unit_named(name[1:])
        return Unit(base.dimension, base.factor * power, power=power)
    first, *others = spellings().get(name.replace("_", " ")) or [Unit(name)]
    # Without its capitals, mw is either of two powers.
    return Unit(name) if any(unit.dimension == first.dimension for unit in others) else first


@cache
def currencies() -> dict[str, tuple[Unit, ...]]:
    """The spellings of money, each with the currencies that it may be of."""
    found = {word: [u for u in units if u.is_money] for word, units in spellings().items()}
    return {word: tuple(units) for word, units in found.items() if units}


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
