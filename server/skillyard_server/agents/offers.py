"""What a mounted system offers, and what of a schema outlasts a new listing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from skillyard_server.agents.definitions import Json

# What an owner adds to a schema, where the new listing does not say it. So is each `x-` key.
_RULES = ("enum", "pattern", "format")
_STRICTER = {
    **dict.fromkeys(("minimum", "exclusiveMinimum", "minLength", "minItems"), max),
    **dict.fromkeys(("maximum", "exclusiveMaximum", "maxLength", "maxItems"), min),
}


@dataclass(frozen=True)
class Offers:
    tools: list[Json]
    refreshed: Callable[[Json, Json], tuple[Json, list[str]]]
    """One of them with what the owner added to the old one; and what has changed in it."""
    left_out: Sequence[str] = ()
    notes: Sequence[str] = ()
    unchosen: Sequence[tuple[str, str]] = ()
    """The method and path of each operation that was not asked for."""


def own_marks(new: Json, old: Json) -> Iterator[tuple[str, Any]]:
    """The marks, titles and bounds that the file had, for a schema as it is now listed."""
    same_type = new.get("type") == old.get("type")
    for key, value in old.items():
        if key.startswith("x-") or key == "title":
            yield key, value
        elif same_type and key in _STRICTER and {type(new.get(key)), type(value)} <= {int, float}:
            yield key, _STRICTER[key](new[key], value)
        elif same_type and key in (*_RULES, *_STRICTER) and key not in new:
            yield key, value
