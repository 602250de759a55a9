"""Writes a city as "City, State" or "City, Country", where a field's description asks for that."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

from skillyard_server.arguments.guesses.hints import Hint, Role
from skillyard_server.arguments.vocabulary import cue


class _City(NamedTuple):
    name: str
    state_code: str
    state: str
    country: str


def wants_region(hint: Hint) -> bool:
    shown = hint.samples and all(sample.count(",") == 1 for sample in hint.samples)
    return hint.role == Role.PLACE and bool(shown or cue("city_state").search(hint.description))


def is_city(words: str) -> bool:
    """`words` are normalized, and may go on after a comma."""
    return words.partition(",")[0] in _cities()


def with_region(said: str, hint: Hint) -> str | None:
    """None for a place with no region that is no large city, or that has a namesake of its size."""
    name, _, region = (part.strip() for part in said.partition(","))
    # New York is listed as New York City.
    city = _cities().get(name.lower()) or _cities().get(f"{name.lower()} city")
    if not city or name.lower() not in (city.name.lower(), city.state.lower()):
        return said if region else None
    coded = any(len(sample.rpartition(", ")[2]) == 2 for sample in hint.samples)
    state = city.state_code if coded or cue("abbreviated").search(hint.description) else city.state
    if region:
        return f"{name}, {state}" if region.lower() == city.state.lower() != "" else said
    stated = city.state and (coded or cue("state_format").search(hint.description))
    return f"{name}, {state if stated else city.country}"


@cache
def _cities() -> dict[str, _City]:
    _, *rows = (files(__package__) / "cities.tsv").read_text(encoding="utf-8").splitlines()
    return {city.name.lower(): city for city in (_City(*row.split("\t")) for row in rows)}
