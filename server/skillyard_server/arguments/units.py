"""Units of measure, and how they are spelled."""

import re
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache
from importlib.resources import files

from skillyard.text.language import read_yaml
from skillyard.text.normalize import fold
from skillyard_server.arguments.vocabulary import cue, languages, table

# What a volume or a length in a time is, and the seconds in that dimension's unit of factor 1.
_RATES = {"volume": ("flow", 60), "length": ("speed", 1)}
_GOODS = ("count", "mass", "volume", "length", "area")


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

    @property
    def is_packaging(self) -> bool:
        return self.dimension in _units() and self.plain and self.dimension != "level"

    @property
    def is_of_goods(self) -> bool:
        """Whether it says how much of a thing there is."""
        known = {unit.dimension for unit in _units().values()}
        return self.is_packaging or self.dimension in _GOODS or self.dimension not in known

    def to(self, other: "Unit", value: Fraction) -> Fraction:
        return (value * self.factor + self.offset - other.offset) / other.factor


Spellings = frozenset[tuple[str, Unit]]


def unit_named(name: str) -> Unit:
    """A contract's unit. One that we do not know is a dimension of its own."""
    name = fold(name)
    key = _key(name)
    if unit := _units().get(key) or _units().get(re.sub("(?<=...)s(?=_per_|$)", "", key)):
        return unit
    if name in counters() and name not in spellings():
        return _units()["piece"]
    if name not in spellings() and (rate := rate_named(name)):
        top, bottom = map(unit_named, rate)
        if bottom.dimension == "time" and top.dimension in _RATES:
            dimension, seconds = _RATES[top.dimension]
            return Unit(dimension, top.factor / bottom.factor * seconds)
        return Unit(f"{top.dimension} per {bottom.dimension}", top.factor / bottom.factor)
    if name[:1] in table("powers") and name not in spellings() and name[1:] in spellings():
        power, base = table("powers")[name[0]], unit_named(name[1:])
        return Unit(base.dimension, base.factor * power, power=power)
    first, *others = spellings().get(name.replace("_", " ")) or [Unit(name)]
    # Without its capitals, mw is either of two powers.
    return Unit(name) if any(unit.dimension == first.dimension for unit in others) else first


def rate_named(name: str) -> tuple[str, str] | None:
    """The two units of ml/h, drops_per_minute or 公斤每亩."""
    top, *bottom = re.split("[_ ]per[_ ]|/|每", fold(name))
    return (top, bottom[0]) if len(bottom) == 1 and top and bottom[0] else None


def unit_words(name: str) -> list[str]:
    """What speakers may call a contract's unit, where its name leaves that open."""
    key = _key(fold(name))
    known = (language["unit_words"] for language in languages())
    return [w for words in known for w in words.get(key) or words.get(key.removesuffix("s"), ())]


@lru_cache(maxsize=256)
def pack_of(column: str) -> str:
    """The 箱 of an entity table's column 每箱重量."""
    return cue("size_column").sub("", fold(column))


def _key(name: str) -> str:
    return re.sub(r"(?<=met)er|(?<=lit)er", "re", name.replace(" ", "_"))


@cache
def counters() -> frozenset[str]:
    """Words that count single things, and that have too many other senses to be units anywhere."""
    return frozenset(word for language in languages() for word in language["counters"])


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
    dimensions = read_yaml(files(__package__) / "units.yaml")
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
