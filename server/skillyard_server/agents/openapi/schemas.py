"""Writes a description's schemas out, with no references and with only what a skill acts on."""

from collections.abc import Iterator, Sequence
from typing import Any

from skillyard_server.agents.definitions import Json
from skillyard_server.agents.openapi.description import (
    Description,
    UnservableError,
    check_local,
    list_in,
    object_in,
    text_in,
)
from skillyard_skills.pack.keywords import flattened
from skillyard_skills.pack.patterns import pattern_fault
from skillyard_skills.pack.validation import MAX_DEPTH

_NUMBERS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
_LENGTHS = ("minLength", "maxLength", "minItems", "maxItems")
_MAX_DESCRIPTION = 500
# References can multiply a few lines into millions of fields.
_MAX_FIELDS = 1000
_MAX_LABELS, _MAX_LABEL = 30, 24
_Followed = Sequence[str]


class Schemas:
    """For one operation. Each method raises UnservableError."""

    def __init__(self, description: Description) -> None:
        self._document, self._fields = description.document, 0

    def written_out(self, schema: Any, followed: _Followed = (), depth: int = 0) -> Json:
        """A default is left out. The system knows it, and in an update it would undo a value."""
        flat, followed = self._flat(schema, followed)
        kinds = list(dict.fromkeys(flat.get("type", [])))
        out: Json = {"type": kinds[0] if len(kinds) == 1 else kinds} if kinds else {}
        out |= {key: text for key in ("title", "format", "x-unit") if (text := text_in(flat, key))}
        out |= {k: flat[k] for k in (*_NUMBERS, *_LENGTHS) if isinstance(flat.get(k), int | float)}
        out |= {"enum": enum} if (enum := list_in(flat, "enum")) else {}
        out |= {"x-aliases": aliases} if (aliases := object_in(flat, "x-aliases")) else {}
        out |= {key: True for key in ("nullable", "x-sensitive") if flat.get(key) is True}
        out |= {"x-sensitive": True} if flat.get("format") == "password" else {}
        if about := text_in(flat, "description"):
            out["description"] = about[:_MAX_DESCRIPTION]
        if (pattern := text_in(flat, "pattern")) and not pattern_fault(pattern):
            out["pattern"] = pattern
        if depth > 2 * MAX_DEPTH or self._fields > _MAX_FIELDS:
            return out
        if "items" in flat and isinstance(flat["items"], dict):
            out |= {"type": "array", "items": self.written_out(flat["items"], followed, depth + 1)}
        elif members := self._members(flat, followed, depth):
            out |= {"type": "object"} | members
        return out

    def _members(self, flat: Json, followed: _Followed, depth: int) -> Json:
        properties, required = Json(), []
        for name, member, reached in self._properties(flat, followed, of_unions=not depth):
            self._fields += 1
            stated = self._flat(member, reached)[0]
            if name in properties:  # Another member of a union has it too.
                own, other = properties[name], self.written_out(member, reached, depth + 1)
                properties[name] = {key: own[key] for key in own if own[key] == other.get(key)}
                properties[name] |= {"required": []} if "properties" in properties[name] else {}
                if "enum" in own and "enum" in other:
                    more = [value for value in other["enum"] if value not in own["enum"]]
                    properties[name]["enum"] = [*own["enum"], *more]
            elif stated.get("readOnly") is not True:
                properties[name] = self.written_out(member, reached, depth + 1)
                needed = name in list_in(flat, "required") or stated.get("required") is True
                required += [name] * needed
                if needed and "default" in stated:
                    properties[name]["default"] = stated["default"]
        return {"properties": properties, "required": required} if properties else {}

    def labels(self, schema: Any) -> dict[str, str]:
        """What an answer's fields are called, in order. Those of its list's rows come first."""
        found: list[tuple[bool, str, str]] = []

        def visit(part: Any, followed: _Followed, depth: int, in_list: bool) -> None:
            flat, followed = self._flat(part, followed)
            if "items" in flat and depth < MAX_DEPTH:
                visit(flat["items"], followed, depth + 1, depth < MAX_DEPTH - 1)
            for name, member, reached in self._properties(flat, followed, of_unions=True):
                own = self._flat(member, reached)[0]
                if "items" in own or "properties" in own:
                    if depth < 2 and not in_list and len(found) < _MAX_FIELDS:
                        visit(member, reached, depth + 1, in_list)
                elif len(found) < _MAX_FIELDS:
                    found.append((not in_list, name, _label(own) or name))

        try:
            visit(schema, (), 0, False)
        except UnservableError:  # An answer is shown without its schema.
            return {}
        labels: dict[str, str] = {}
        for _, name, label in sorted(found, key=lambda each: each[0])[:_MAX_LABELS]:
            labels.setdefault(name, label)
        return labels

    def _properties(
        self, flat: Json, followed: _Followed, *, of_unions: bool
    ) -> Iterator[tuple[str, Any, _Followed]]:
        options = (list_in(flat, "oneOf") or list_in(flat, "anyOf")) if of_unions else []
        for holder, reached in ((flat, followed), *(self._flat(o, ()) for o in options)):
            yield from ((name, p, reached) for name, p in object_in(holder, "properties").items())

    def _flat(self, schema: Any, followed: _Followed) -> tuple[Json, _Followed]:
        try:
            flat, references = flattened(schema, self._document, followed)
        except (ValueError, TypeError, RecursionError) as error:
            raise UnservableError(f"a schema cannot be read: {error}") from error
        for reference in references:
            check_local(reference)
        return flat, (*followed, *references)


def without_implied_values(schema: Json) -> Json:
    """No null and no default stands in for what was not said, at any depth."""
    out = {key: value for key, value in schema.items() if key not in ("nullable", "default")}
    if "items" in schema:
        out["items"] = without_implied_values(schema["items"])
    if "properties" in schema:
        out["properties"] = {n: without_implied_values(p) for n, p in schema["properties"].items()}
    return out


def is_file(schema: Json) -> bool:
    item = schema.get("items", schema)
    return bool(item.get("type") == "file" or item.get("format") == "binary")


def _label(schema: Json) -> str:
    """An English description is a sentence, and a short Chinese one is a name."""
    title, about = text_in(schema, "title"), text_in(schema, "description")
    names = (about if not about.isascii() else "", title)
    return next((name for name in names if 0 < len(name) <= _MAX_LABEL), "")
