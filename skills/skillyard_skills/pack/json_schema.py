"""Converts a tool's JSON Schema into a protobuf message."""

import json
import re
from typing import Any

from google.protobuf.descriptor_pb2 import DescriptorProto, FieldDescriptorProto
from pydantic import BaseModel, ConfigDict, Field, model_validator

from skillyard_protos.v1 import options_pb2
from skillyard_protos.v1.options_pb2 import FieldRules
from skillyard_protos.values import to_value

_SCALARS = {
    "string": FieldDescriptorProto.TYPE_STRING,
    "integer": FieldDescriptorProto.TYPE_INT64,
    "number": FieldDescriptorProto.TYPE_DOUBLE,
    "boolean": FieldDescriptorProto.TYPE_BOOL,
}
_MAX_LABEL = 24


class Property(BaseModel):
    """The keywords that we act on. A value of any other shape travels as plain JSON."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    type: str | list[str] = ""
    description: str = ""
    enum: list[Any] = []
    minimum: float | None = None
    maximum: float | None = None
    above: float | bool | None = Field(None, alias="exclusiveMinimum")
    below: float | bool | None = Field(None, alias="exclusiveMaximum")
    default: Any = None
    format: str = ""
    items: "Property | list[Any] | None" = None
    aliases: dict[str, list[str]] = Field({}, alias="x-aliases")
    unit: str = Field("", alias="x-unit")
    sensitive: bool = Field(False, alias="x-sensitive")

    @model_validator(mode="before")
    @classmethod
    def _simplify(cls, schema: Any) -> Any:
        """`true` allows anything, "X or null" is an optional X, and a constant is one choice."""
        if not isinstance(schema, dict):
            return {} if schema is True else schema
        parts = schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf")
        options = [o for o in parts if o != {"type": "null"}] if isinstance(parts, list) else []
        if len(options) == 1 and isinstance(options[0], dict):
            schema = options[0] | schema
        return _stated({"enum": [schema["const"]]} | schema if "const" in schema else schema)

    @property
    def kind(self) -> str:
        kinds = set([self.type] if isinstance(self.type, str) else self.type) - {"null", ""}
        if not kinds and self.enum and all(isinstance(value, str) for value in self.enum):
            return "string"
        return kinds.pop() if len(kinds) == 1 else ""


class ObjectSchema(BaseModel):
    properties: dict[str, Property] = {}
    required: list[str] = []
    written: dict[str, str] = {}
    """Each property's own schema, with the definitions that it may refer to."""

    @model_validator(mode="before")
    @classmethod
    def _follow_references(cls, schema: Any) -> Any:
        """Generated schemas keep their enums under `$defs`."""
        if not isinstance(schema, dict):
            return schema
        targets = {
            f"#/{section}/{name}": target
            for section in ("$defs", "definitions")
            if isinstance(schema.get(section), dict)
            for name, target in schema[section].items()
            if isinstance(target, dict)
        }
        definitions = {key: schema[key] for key in ("$defs", "definitions") if key in schema}
        properties = schema.get("properties")
        written = {
            name: json.dumps(
                own | definitions if "$ref" in json.dumps(own) else own, ensure_ascii=False
            )
            for name, own in (properties.items() if isinstance(properties, dict) else ())
            if isinstance(own, dict)
        }
        return _stated(_inlined(schema, targets)) | {"written": written}


def _inlined(node: Any, targets: dict[str, dict[str, Any]]) -> Any:
    """One level deep, which is all that we act on, and ends where a schema refers to itself."""
    if isinstance(node, list):
        return [_inlined(item, targets) for item in node]
    if not isinstance(node, dict):
        return node
    inlined = {key: _inlined(value, targets) for key, value in node.items()}
    return targets.get(str(node.get("$ref")), {}) | inlined


def _stated(schema: dict[str, Any]) -> dict[str, Any]:
    """Serializers write `null` for a keyword that was left out."""
    return {keyword: value for keyword, value in schema.items() if value is not None}


def identifier(name: str, taken: set[str]) -> str:
    """A legal protobuf name that differs from those in `taken` in more than case or underscores."""
    base = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")
    base = candidate = base if base[:1].isalpha() else f"x{base}"
    number = 1
    while (key := candidate.replace("_", "").lower()) in taken:
        number += 1
        candidate = f"{base}{number}"
    taken.add(key)
    return candidate


def message_for(name: str, schema: ObjectSchema) -> DescriptorProto:
    """For a proto2 file, in which every field knows whether it was set."""
    message = DescriptorProto(name=name)
    taken: set[str] = set()
    properties = schema.properties | {
        key: Property.model_validate({}) for key in schema.required if key not in schema.properties
    }
    for number, (key, spec) in enumerate(properties.items(), 1):
        field = message.field.add(name=identifier(key, taken), number=number)
        listed = spec.kind == "array"
        item = spec.items if listed and isinstance(spec.items, Property) else spec
        field.label = field.LABEL_REPEATED if listed else field.LABEL_OPTIONAL
        field.type = _SCALARS.get(item.kind, field.TYPE_MESSAGE)
        if field.type == field.TYPE_MESSAGE:
            field.type_name = ".google.protobuf.Value"
        rules = _rules(item, item.aliases or spec.aliases)
        rules.unit, rules.sensitive = item.unit or spec.unit, item.sensitive or spec.sensitive
        rules.json_schema = schema.written.get(key, "")
        rules.name, rules.required = key, key in schema.required
        if 0 < len(spec.description) <= _MAX_LABEL:
            rules.label["en" if spec.description.isascii() else "zh"] = spec.description
        if spec.default is not None:
            rules.default_value.CopyFrom(to_value(spec.default))
        field.options.Extensions[options_pb2.field].CopyFrom(rules)
    return message


def _rules(spec: Property, aliases: dict[str, list[str]]) -> FieldRules:
    rules = FieldRules(
        format=spec.format,
        minimum=spec.above if isinstance(spec.above, float) else spec.minimum,
        maximum=spec.below if isinstance(spec.below, float) else spec.maximum,
        exclusive_minimum=spec.above is True or isinstance(spec.above, float),
        exclusive_maximum=spec.below is True or isinstance(spec.below, float),
    )
    for value in spec.enum or aliases:
        if value is not None:
            rules.choices.add(value=to_value(value), aliases=aliases.get(str(value), []))
    return rules
