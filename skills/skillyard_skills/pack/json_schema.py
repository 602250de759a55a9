"""Reads a tool's parameters from its JSON Schema."""

import json
import re
from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_protos.v1.options_pb2 import FieldRules
from skillyard_protos.values import to_value
from skillyard_skills.pack.error import PackError
from skillyard_skills.pack.examples import from_text
from skillyard_skills.pack.formats import BYTES, FILE, TABLE
from skillyard_skills.pack.keywords import Keywords, Schema, alternatives, keywords
from skillyard_skills.pack.patterns import matches, pattern_fault
from skillyard_skills.pack.validation import MAX_DEPTH, check, is_inverted

_TYPES = {
    "string": pb.VALUE_TYPE_STRING,
    "integer": pb.VALUE_TYPE_INTEGER,
    "number": pb.VALUE_TYPE_NUMBER,
    "boolean": pb.VALUE_TYPE_BOOLEAN,
}
_MAX_LABEL = 24
# References can multiply a few lines into millions of fields.
_MAX_FIELDS = 1000


def parameters_of(schema: Schema) -> tuple[list[pb.Parameter], list[str]]:
    """With a warning for each keyword that was not taken as it stands. Raises PackError."""
    parser = _SchemaParser(schema)
    try:
        return parser.parameters(), parser.warnings
    except RecursionError:
        raise PackError("parameters", "nested too deeply") from None


class _SchemaParser:
    def __init__(self, root: Schema) -> None:
        self._root, self._count = root, 0
        self.warnings: list[str] = []

    def parameters(self) -> list[pb.Parameter]:
        spec = self._keywords(self._root, ["#"], ["parameters"])
        try:
            options = [*map(_properties, alternatives(self._root, self._root))]
        except ValueError as error:
            raise PackError("parameters", "a member of its union is no schema") from error
        properties = _properties(spec)
        for key in dict.fromkeys(key for option in options for key in option):
            shapes = [option[key] for option in options if key in option]
            same = all(shape == shapes[0] for shape in shapes)
            properties.setdefault(key, shapes[0] if same else {"anyOf": shapes})
        parameters = self._fields(spec.model_copy(update={"properties": properties}), [])
        definitions = {k: self._root[k] for k in ("$defs", "definitions") if k in self._root}
        for parameter in parameters:
            parameter.rules.name = parameter.name
            if isinstance(own := properties.get(parameter.name), dict) and _is_standard(own):
                whole = own | definitions if "$ref" in json.dumps(own) else own
                parameter.rules.json_schema = json.dumps(whole, ensure_ascii=False)
        return parameters

    def _keywords(self, schema: Any, followed: Sequence[str], path: Sequence[str]) -> Keywords:
        try:
            return keywords(schema, self._root, followed)
        except ValidationError as error:
            raise PackError(f"{'.'.join(path)}.{PackError.from_validation(error)}") from error
        except ValueError as error:
            raise PackError(".".join(path), error) from error

    def _fields(self, spec: Keywords, path: Sequence[str]) -> list[pb.Parameter]:
        required = [*map(str, spec.required)] if isinstance(spec.required, list) else []
        properties = _properties(spec)
        properties |= {key: {} for key in required if key not in properties}
        self._count += len(properties)
        return [
            self._parameter(schema, spec.references, [*path, key], key in required)
            for key, schema in properties.items()
            if schema is not False
        ]

    def _parameter(
        self, schema: Any, followed: Sequence[str], path: Sequence[str], required: bool
    ) -> pb.Parameter:
        spec = item = self._keywords(schema, followed, path)
        if listed := spec.kind == "array":
            uniform = isinstance(spec.items, dict) and not spec.first_items
            item = self._keywords(spec.items if uniform else {}, spec.references, path)
        rules = _rules(spec, item, path[-1])
        rules.required = (required or spec.required is True) and not spec.nullable
        if required and spec.nullable:  # It may go unsaid, and the tool then wants a null.
            rules.default_value.CopyFrom(to_value(None))
        rules.allow_empty = rules.required and not (path[1:] or rules.entity) and _takes_empty(spec)
        parameter = pb.Parameter(name=path[-1], repeated=listed, rules=rules)
        if listed and item.nullable and (path[1:] or item.kind not in _TYPES):
            return parameter  # A list that may hold a null is left to the tool.
        kind = item.kind or ("string" if rules.entity else "")
        parameter.type = _TYPES.get(kind, pb.VALUE_TYPE_UNSPECIFIED)
        if item.kind in ("object", "") and item.properties:
            self._add_fields(parameter, item, path)
        if cause := item.pattern and pattern_fault(item.pattern):
            self._warn(path, f"the pattern is not checked: {cause}")
        else:
            parameter.rules.pattern = item.pattern
        if is_inverted(rules):
            raise PackError(".".join(path), "the minimum is above the maximum")
        self._add_choices(parameter, item.enum or spec.enum, item.aliases or spec.aliases, path)
        self._add_default(parameter, spec.default, path)
        return parameter

    def _add_fields(self, parameter: pb.Parameter, spec: Keywords, path: Sequence[str]) -> None:
        if len(path) == MAX_DEPTH or self._count > _MAX_FIELDS or len(spec.type) > 1:
            return
        try:
            parameter.fields.extend(self._fields(spec, path))
        except PackError as error:
            self._warn(path, f"its fields are not checked: {error}")
        parameter.closed = spec.others is False and not spec.patterned
        parameter.rules.sensitive |= any(field.rules.sensitive for field in parameter.fields)

    def _add_choices(
        self,
        parameter: pb.Parameter,
        enum: Sequence[Any],
        aliases: dict[str, list[str]],
        path: Sequence[str],
    ) -> None:
        members = [member for member in enum or aliases if member is not None]
        if parameter.repeated and any(isinstance(member, list) for member in members):
            return
        plain = pb.Parameter(type=parameter.type)
        values = [_retyped(plain, member) for member in members]
        if any(next(check(plain, value), None) for value in values):
            self._warn(path, "the enum is not checked: its members are not of the property's type")
            return
        for member, value in zip(members, values, strict=True):
            parameter.rules.choices.add(value=to_value(value), aliases=aliases.get(str(member), []))

    def _add_default(self, parameter: pb.Parameter, stated: Any, path: Sequence[str]) -> None:
        if stated is None:
            return
        default, shown = _retyped(parameter, stated), json.dumps(stated, ensure_ascii=False)
        blank = parameter.rules.required and default in ("", [])
        if not blank and (fault := next(check(parameter, default), None)):
            self._warn(path, f"the default {shown} is not used: expected {fault.expected}")
            return
        if type(default) is not type(stated):
            read = json.dumps(default, ensure_ascii=False)
            self._warn(path, f"the default {shown} is read as {read}")
        parameter.rules.default_value.CopyFrom(to_value(default))

    def _warn(self, path: Sequence[str], text: str) -> None:
        self.warnings.append(f"{'.'.join(path)}: {text}")


def _properties(spec: Keywords) -> Schema:
    """PHP writes an empty object as `[]`."""
    if spec.properties and not isinstance(spec.properties, dict):
        raise PackError("properties", "expected an object")
    return dict(spec.properties or {})


def _takes_empty(spec: Keywords) -> bool:
    """The rules of a list's items say nothing against a list that has none."""
    if spec.min_length or spec.min_items or (spec.type and not {"string", "array"} & {*spec.type}):
        return False
    if spec.pattern and (pattern_fault(spec.pattern) or not matches(spec.pattern, "")):
        return False
    members = spec.enum or ([*spec.aliases] if spec.kind != "array" else [])
    return not spec.format and (not members or "" in members or [] in members)


def _is_standard(schema: Schema) -> bool:
    """One with a type such as `STRING` or `dict` is written afresh for agents, from its rules."""
    kind = schema.get("type")
    return not isinstance(kind, str) or kind in (*_TYPES, "array", "object", "null")


def _retyped(parameter: pb.Parameter, value: Any) -> Any:
    """`"false"` for a boolean, `"5"` for a number, and `5` for a string."""
    if parameter.type == pb.VALUE_TYPE_STRING and type(value) is int:
        return str(value)
    return from_text(parameter, value)


def _rules(spec: Keywords, item: Keywords, name: str) -> FieldRules:
    """`item` is `spec` itself, or what each item of a list must be."""
    rules = FieldRules(
        description=spec.description or item.description,
        entity=item.entity or spec.entity,
        format="" if item.format in (BYTES, FILE, TABLE) else item.format,  # A .proto's own.
        unit=item.unit or spec.unit,
        sensitive=item.sensitive or spec.sensitive,
        minimum=item.above if isinstance(item.above, float) else item.minimum,
        maximum=item.below if isinstance(item.below, float) else item.maximum,
        exclusive_minimum=item.above is True or isinstance(item.above, float),
        exclusive_maximum=item.below is True or isinstance(item.below, float),
    )
    short = spec.description if len(spec.description) <= _MAX_LABEL else ""
    # pydantic makes a title of every name, which then says less than a short description.
    made_up = re.sub(r"[\W_]", "", spec.title).lower() == re.sub(r"[\W_]", "", name).lower()
    for label in filter(None, (spec.title, short) if made_up else (short, spec.title)):
        rules.label["en" if label.isascii() else "zh"] = label
    return rules
