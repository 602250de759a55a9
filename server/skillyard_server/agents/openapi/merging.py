"""Brings a mounted operation up to date. What its description has not changed is the owner's."""

import json
from typing import Any

from skillyard_server.agents.definitions import Json
from skillyard_server.agents.offers import own_marks
from skillyard_server.agents.openapi.description import list_in, object_in
from skillyard_server.registry.edits import overlaid
from skillyard_skills.pack.model import digest
from skillyard_skills.pack.operations import OPERATION

_WORDS = ("title", "description", "labels")
_PARTS = ("rest", "enum", "description", "required")
_DIGITS = 6


def refreshed(listed: Json, old: Json) -> tuple[Json, list[str]]:
    """With what changed in its arguments."""
    schema, before = listed["inputSchema"], object_in(old.get(OPERATION), "listed")
    digests = _digests(listed)
    operation = {OPERATION: listed[OPERATION] | {"listed": digests}}
    if not old:
        return listed | operation, []
    if old[OPERATION].get("shelved"):
        old = {key: value for key, value in old.items() if key != "status"}
    unedited = {key: listed[key] for key in _WORDS if _digest(old.get(key)) == before.get(key)}
    merged, changes = _arguments(schema, object_in(old, "inputSchema"), digests, before)
    return old | unedited | {"inputSchema": merged} | operation, changes


def is_edited(tool: Json) -> bool:
    """Whether an operation's words or arguments are other than its description had them."""
    before = object_in(tool.get(OPERATION), "listed")
    return bool(before) and _digests(tool) != before


def _digests(tool: Json) -> dict[str, str]:
    """An argument's key begins with a dot."""
    schema = object_in(tool, "inputSchema")
    return {key: _digest(tool.get(key)) for key in _WORDS} | {
        f".{name}": " ".join(_marks(argument, name in list_in(schema, "required")))
        for name, argument in object_in(schema, "properties").items()
    }


def _arguments(new: Json, old: Json, digests: Json, before: Json) -> tuple[Json, list[str]]:
    properties, required, changes = Json(), [], []
    had = object_in(old, "properties")
    for name in dict.fromkeys([*had, *new["properties"], *(k[1:] for k in before if k[0] == ".")]):
        now, then = digests.get(f".{name}"), before.get(f".{name}")
        if now == then or (then and name not in had):  # The owner may have added or deleted it.
            properties |= {name: had[name]} if name in had else {}
            required += [name] * (name in had and name in list_in(old, "required"))
        elif now:
            own = _marks(had.get(name), name in list_in(old, "required"))
            parts = zip(_PARTS, own, str(then).split(), strict=False)
            edited = {part for part, ours, theirs in parts if then and ours != theirs}
            properties[name] = _with_owners_keys(new["properties"][name], had.get(name), edited)
            owners = "required" in edited and name in list_in(old, "required")
            required += [name] * (name in new["required"] or owners)
            needed = ", and required" * (name in new["required"])
            changes.append(f"{name} has changed" if then else f"{name} is new{needed}")
        elif name in had:
            marks = {key: value for key, value in had[name].items() if key.startswith("x-")}
            lost = f", with its {json.dumps(marks, ensure_ascii=False)}" * bool(marks)
            changes.append(f"{name} is gone{lost}")
    return old | {"properties": properties, "required": required} if changes else old, changes


def _with_owners_keys(new: Json, old: Any, edited: set[str]) -> Json:
    merged: Json = overlaid(new, old, own_marks)
    if isinstance(old, dict) and "default" in old and old.get("type") == new.get("type"):
        merged.setdefault("default", old["default"])
    if "description" in edited and "description" in old:
        merged["description"] = old["description"]
    if "enum" in edited and (
        kept := [v for v in list_in(old, "enum") if v in list_in(new, "enum")]
    ):
        merged["enum"] = kept
    return merged


def _marks(argument: Any, required: bool) -> list[str]:
    """A digest of each of its `_PARTS`."""
    keys = dict(argument) if isinstance(argument, dict) else {}
    enum, description = keys.pop("enum", None), keys.pop("description", None)
    return [_digest(keys), _digest(enum), _digest(description), str(int(required))]


def _digest(value: object) -> str:
    return digest(json.dumps(value, sort_keys=True))[:_DIGITS]
