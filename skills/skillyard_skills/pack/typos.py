"""Finds a tool's misspelt keys. Any other key is ignored, so a limit would silently not hold."""

from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from skillyard_skills.pack.mounts import OWNERS_KEYS

_KEYS = (*OWNERS_KEYS, "labels", "title", "description")
_MARKS = ("x-entity", "x-unit", "x-aliases", "x-sensitive")
_ALIKE = 0.8


def typos_in(tool: Mapping[str, Any]) -> Iterator[str]:
    yield from _near(tool, _KEYS)
    parts = [tool.get("inputSchema"), tool.get("parameters")]
    for part in parts:  # It grows as it is read.
        if isinstance(part, dict):
            yield from _near([key for key in part if key[:2].lower() in ("x-", "x_")], _MARKS)
            parts += part.values()


def _near(keys: Collection[str], known: Collection[str]) -> Iterator[str]:
    for key in keys:
        if key not in known and (meant := get_close_matches(key.lower(), known, 1, _ALIKE)):
            yield f"{key}: no such key; did you mean `{meant[0]}`?"
