"""The JSON Schema keywords that we act on, however a generator has spelled and arranged them."""

import contextlib
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

Schema = dict[str, Any]

# Python's names for the types, which people write in JSON Schema's place.
_TYPES = {"dict": "object", "list": "array", "tuple": "array", "str": "string"}
_TYPES |= {"int": "integer", "float": "number", "double": "number", "bool": "boolean"}
_MAX_STEPS = 2000
_NOT_EMPTY = ("minLength", "minItems", "pattern", "format", "x-entity")
_Words = Annotated[str, BeforeValidator(lambda text: text if isinstance(text, str) else "")]


class Keywords(BaseModel):
    """Of one value. What is inside it is still as it was written."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    type: list[str] = []
    nullable: Annotated[bool, BeforeValidator(lambda stated: stated is True)] = False
    title: _Words = ""
    description: _Words = ""
    enum: list[Any] = []
    minimum: float | None = None
    maximum: float | None = None
    above: float | bool | None = Field(None, alias="exclusiveMinimum")
    below: float | bool | None = Field(None, alias="exclusiveMaximum")
    default: Any = None
    format: _Words = ""
    pattern: _Words = ""
    min_length: Any = Field(None, alias="minLength")
    min_items: Any = Field(None, alias="minItems")
    items: Any = None
    first_items: Any = Field(None, alias="prefixItems")
    properties: Any = None
    required: Any = None
    others: Any = Field(True, alias="additionalProperties")
    patterned: Any = Field(None, alias="patternProperties")
    aliases: dict[str, list[str]] = Field({}, alias="x-aliases")
    entity: str = Field("", alias="x-entity")
    unit: str = Field("", alias="x-unit")
    sensitive: bool = Field(False, alias="x-sensitive")
    references: tuple[str, ...] = Field((), alias="$followed")
    """Those that were followed to get here."""

    @property
    def kind(self) -> str:
        kinds = set(self.type)
        if not kinds and (values := [value for value in self.enum if value is not None]):
            return "string" if all(isinstance(value, str) for value in values) else ""
        if kinds == {"integer", "number"}:
            return "number"
        return kinds.pop() if len(kinds) == 1 else ""


def keywords(schema: Any, root: Schema, followed: Iterable[str] = ()) -> Keywords:
    """A reference that was `followed` already allows anything. Raises ValueError."""
    flat, references = flattened(schema, root, followed)
    return Keywords.model_validate(flat | {"$followed": (*followed, *references)})


def flattened(schema: Any, root: Schema, followed: Iterable[str]) -> tuple[Schema, list[str]]:
    """All of its keywords as they were written, and the references that led to them."""
    flattener = _Flattener(root)
    return flattener.flat(schema, tuple(followed)), flattener.references


def alternatives(schema: Any, root: Schema) -> list[Keywords]:
    """The members of a union."""
    return [keywords(option, root) for option in _options(_Flattener(root).flat(schema, ()))]


class _TooManyError(ValueError):
    pass


class _Flattener:
    """Folds `$ref`, `allOf`, "X or null" and unions of constants into one set of keywords."""

    def __init__(self, root: Schema) -> None:
        self._root, self._steps = root, 0
        self.references: list[str] = []

    def flat(self, schema: Any, followed: tuple[str, ...]) -> Schema:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise _TooManyError(f"it is made of more than {_MAX_STEPS} schemas")
        if schema is None or isinstance(schema, bool):
            return {}
        if not isinstance(schema, dict):
            raise ValueError("expected a schema, which is an object")
        own = _own(schema)
        parts = [self.flat(part, followed) for part in _listed(own.pop("allOf", None))]
        reference = own.pop("$ref", None) or own.pop("ref", None)
        if isinstance(reference, str) and reference not in followed:
            self.references.append(reference)
            target = self.flat(self._target(reference), (*followed, reference))
            # A definition's title is the name of a class, and not of this value.
            parts.append({key: value for key, value in target.items() if key != "title"})
        with contextlib.suppress(_TooManyError):  # Such a union is left to the tool.
            if options := [self.flat(option, followed) for option in _options(own)]:
                parts.append(_union(options))
        merged: Schema = {}
        for part in (*parts, own):
            merged = _both(merged, part)
        return merged

    def _target(self, reference: str) -> Any:
        """One that leads nowhere allows anything. A bare registry fetches no other document."""
        from referencing import Registry, Resource  # Slow to import, and few packs need it.
        from referencing.exceptions import Unresolvable

        resolver = Registry[Any]().resolver_with_root(Resource.opaque(self._root))
        try:
            return resolver.lookup(reference).contents
        except (Unresolvable, TypeError, ValueError):  # Or it steps into a number or a list.
            return None


def _own(schema: Schema) -> Schema:
    """Serializers write `null` for a keyword that was left out, and Gemini's types are capitals."""
    own = {keyword: value for keyword, value in schema.items() if value is not None}
    if "const" in schema:
        own.setdefault("enum", [schema["const"]])
    stated = own.pop("type", [])
    names = [str(name).lower() for name in (stated if isinstance(stated, list) else [stated])]
    if {"null", "none"} & set(names) or (not names and None in _listed(own.get("enum"))):
        own["nullable"] = True
    if names:
        own["type"] = [_TYPES.get(name, name) for name in names if name not in ("null", "none")]
    return own


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _options(schema: Schema) -> list[Any]:
    return _listed(schema.get("anyOf") or schema.get("oneOf") or schema.get("any_of"))


def _union(options: list[Schema]) -> Schema:
    real = [o for o in options if not (o.get("type") == [] or o.get("not") == {})]
    nullable = len(real) < len(options) or any(option.get("nullable") for option in options)
    union: Schema = {"nullable": True} if nullable else {}
    if len(real) == 1:
        return real[0] | union
    # Any member that may refuse an empty value does so for the union.
    if any(option.get(key) for option in real for key in _NOT_EMPTY):
        union["minLength"] = 1
    if real and all(option.get("type") for option in real):
        union["type"] = [name for option in real for name in option["type"]]
    if real and all(_listed(option.get("enum")) for option in real):
        union["enum"] = [value for option in real for value in option["enum"]]
        titled = [option for option in real if len(option["enum"]) == 1 and option.get("title")]
        union["x-aliases"] = {str(option["enum"][0]): [option["title"]] for option in titled}
    return union


def _both(first: Schema, second: Schema) -> Schema:
    both = first | second
    mine, theirs = first.get("properties"), second.get("properties")
    if isinstance(mine, dict) and isinstance(theirs, dict):
        shared = {key: {"allOf": [mine[key], theirs[key]]} for key in mine if key in theirs}
        both["properties"] = mine | theirs | shared
    if required := _listed(first.get("required")) + _listed(second.get("required")):
        both["required"] = required
    for bound, tighter in dict(minimum=max, maximum=min, minLength=max, minItems=max).items():
        if all(isinstance(part.get(bound), int | float) for part in (first, second)):
            both[bound] = tighter(first[bound], second[bound])
    return both
