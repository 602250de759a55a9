"""Finds a tool's misspelt keys. Any other key is ignored, so a limit would silently not hold."""

import re
from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from skillyard_skills.pack.mounts import OWNERS_KEYS

_KEYS = (*OWNERS_KEYS, "labels", "title", "description")
_MARKS = ("x-entity", "x-unit", "x-aliases", "x-sensitive")
_LIMITS = ("approval", "restrict", "internal")
_ASKING = re.compile("^(needs?|requires?)[_-]?(?=approv)|[_-]?required$")
_ALIKE = 0.8


def misspelt_limits(tool: Mapping[str, Any]) -> Iterator[str]:
    """The typos for which even a tool that is only routed is refused."""
    return _near([key for key in _own_keys(tool) if key not in _KEYS], _LIMITS)


def typos_in(tool: Mapping[str, Any]) -> Iterator[str]:
    yield from _near(_own_keys(tool), _KEYS)
    parts = [tool.get("inputSchema"), tool.get("parameters")]
    for part in parts:  # It grows as it is read.
        if isinstance(part, dict):
            yield from _near([key for key in part if key[:2].lower() in ("x-", "x_")], _MARKS)
            parts += part.values()


def _own_keys(tool: Mapping[str, Any]) -> list[str]:
    """OpenAI's `strict` is no slip for `restrict`."""
    return [key for key, value in tool.items() if key != "strict" or isinstance(value, dict)]


def _near(keys: Collection[str], known: Collection[str]) -> Iterator[str]:
    for key in keys:
        word = _ASKING.sub("", key.lower())
        if key not in known and (meant := get_close_matches(word, known, 1, _ALIKE)):
            yield f"{key}: no such key; did you mean `{meant[0]}`?"
