"""Reads a skill's parameters from the descriptors of its RPC."""

import json
from collections.abc import Iterator, Mapping, Sequence

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.descriptor_pb2 import EnumValueOptions, FieldOptions

from skillyard_protos.v1 import file_pb2, options_pb2
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_protos.v1.options_pb2 import Choice, FieldRules
from skillyard_protos.values import from_value, to_value
from skillyard_skills.pack.error import PackError
from skillyard_skills.pack.formats import BYTES, FILE, TABLE
from skillyard_skills.pack.patterns import pattern_fault
from skillyard_skills.pack.validation import MAX_DEPTH, check, is_inverted, summary

Entities = Mapping[str, Mapping[str, Sequence[str]]]
"""Each inline list's aliases, by id. A table's rows are data, and no part of a contract."""

_TYPES = {
    FieldDescriptor.CPPTYPE_STRING: pb.VALUE_TYPE_STRING,
    FieldDescriptor.CPPTYPE_ENUM: pb.VALUE_TYPE_STRING,
    FieldDescriptor.CPPTYPE_INT32: pb.VALUE_TYPE_INTEGER,
    FieldDescriptor.CPPTYPE_INT64: pb.VALUE_TYPE_INTEGER,
    FieldDescriptor.CPPTYPE_UINT32: pb.VALUE_TYPE_INTEGER,
    FieldDescriptor.CPPTYPE_UINT64: pb.VALUE_TYPE_INTEGER,
    FieldDescriptor.CPPTYPE_FLOAT: pb.VALUE_TYPE_NUMBER,
    FieldDescriptor.CPPTYPE_DOUBLE: pb.VALUE_TYPE_NUMBER,
    FieldDescriptor.CPPTYPE_BOOL: pb.VALUE_TYPE_BOOLEAN,
    FieldDescriptor.CPPTYPE_MESSAGE: pb.VALUE_TYPE_UNSPECIFIED,
}
_NO_VALUE = "UNSPECIFIED"
_NO_TABLE = "only a list of messages at the top level of a response can be a table"
_NO_FILE = "a File can only be a top-level field, alone or repeated"
_SHAPE_DEPTH = 3
_WORDS = ("label", "description", "unit")
_FILE_SCHEMA = {
    "type": "object",
    "description": "A kept file's id, or else a name and the content in base64.",
    "properties": {key: {"type": "string"} for key in ("id", "name", "media_type", "content")},
}


def inputs(request: Descriptor, entities: Entities) -> list[pb.Parameter]:
    for field in (*request.fields, *_nested_fields(request, seen=set())):
        if needs_presence(field):
            raise PackError(
                f"{field.full_name}: mark it `optional`, or a missing value would pass for zero"
            )
        if _rules(field).format == TABLE:
            raise PackError(f"{field.full_name}: {_NO_TABLE}")
    parameters = _parameters(request, entities)
    for file in (p for p in parameters if p.rules.format == FILE and not p.rules.json_schema):
        shape = {"type": "array", "items": _FILE_SCHEMA} if file.repeated else _FILE_SCHEMA
        file.rules.json_schema = json.dumps(shape)
    return parameters


def outputs(response: Descriptor, entities: Entities) -> list[pb.Parameter]:
    for field in response.fields:
        if _rules(field).name:
            raise PackError(f"{field.full_name}: only a request's field can have a `name`")
    return _parameters(response, entities)


def type_of(field: FieldDescriptor) -> pb.ValueType.ValueType:
    return _TYPES[field.cpp_type]


def is_map(field: FieldDescriptor) -> bool:
    return bool(field.message_type and field.message_type.GetOptions().map_entry)


def is_well_known(message: Descriptor) -> bool:
    """Whether it has a JSON form of its own, as a Timestamp has."""
    return message.full_name.startswith("google.protobuf.")


def stands_for_no_value(enum_value: str) -> bool:
    return enum_value.endswith(_NO_VALUE)


def needs_presence(field: FieldDescriptor) -> bool:
    """Whether the field, left out, would read as a value that someone might mean."""
    if field.has_presence or field.is_repeated:
        return False
    if field.enum_type:
        return not stands_for_no_value(field.enum_type.values[0].name)
    return field.cpp_type != FieldDescriptor.CPPTYPE_STRING


def _parameters(message: Descriptor, entities: Entities) -> list[pb.Parameter]:
    for nested in _nested_fields(message, seen=set()):
        if _rules(nested).name or _rules(nested).HasField("default_value"):
            cause = "only a top-level field can have a `name` or a `default_value`"
            raise PackError(f"{nested.full_name}: {cause}")
        if _rules(nested).format == TABLE:
            raise PackError(f"{nested.full_name}: {_NO_TABLE}")
        if _is_file(nested):
            raise PackError(f"{nested.full_name}: {_NO_FILE}")
    for field in (*message.fields, *_nested_fields(message, seen=set())):
        if field.message_type and is_map(field) and _is_file(field.message_type.fields[1]):
            raise PackError(f"{field.full_name}: {_NO_FILE}")
    return [_parameter(field, entities, [message]) for field in message.fields]


def _fields(
    field: FieldDescriptor, entities: Entities, within: Sequence[Descriptor]
) -> list[pb.Parameter]:
    if not (inner := field.message_type) or is_well_known(inner) or _is_file(field):
        return []
    if not (is_map(field) or inner in within or len(within) == MAX_DEPTH):
        return [_parameter(each, entities, [*within, inner]) for each in inner.fields]
    for unread in (*inner.fields, *_nested_fields(inner, seen=set())):
        if any(rule.name not in _WORDS for rule, _ in _rules(unread).ListFields()):
            raise PackError(
                f"{unread.full_name}: rules cannot be checked in a map, in a message inside itself,"
                f" or more than {MAX_DEPTH} levels deep"
            )
    return []


def _parameter(
    field: FieldDescriptor, entities: Entities, within: Sequence[Descriptor]
) -> pb.Parameter:
    rules = _rules(field)
    if rules.entity:
        if rules.entity not in entities:
            raise PackError(f"{field.full_name}: pack.yaml has no entity list {rules.entity!r}")
        listed = entities[rules.entity].items()
        rules.choices.extend(Choice(value=to_value(id), aliases=aliases) for id, aliases in listed)
    for value in field.enum_type.values if field.enum_type else ():
        if not stands_for_no_value(value.name):
            options = EnumValueOptions.FromString(value.GetOptions().SerializeToString())
            rules.choices.add(
                value=to_value(value.name), aliases=options.Extensions[options_pb2.alias]
            )
    if rules.allow_empty and (cause := _cannot_be_empty(field, rules, nested=len(within) > 1)):
        raise PackError(f"{field.full_name}: allow_empty: {cause}")
    if rules.pattern and (cause := pattern_fault(rules.pattern)):
        raise PackError(f"{field.full_name}: pattern: {cause}")
    fields = _fields(field, entities, within)
    if rules.format == TABLE and not (fields and field.is_repeated):
        raise PackError(f"{field.full_name}: {_NO_TABLE}")
    rules.format = _format(field, rules.format)
    if is_map(field) and not rules.json_schema:
        rules.json_schema = json.dumps(_shape(field, within=()))
    rules.sensitive |= any(each.rules.sensitive for each in fields)
    parameter = pb.Parameter(
        name=rules.name or field.name,
        type=type_of(field),
        repeated=field.is_repeated and not is_map(field),
        rules=rules,
        fields=fields,
        closed=bool(fields),
    )
    if is_inverted(rules):
        raise PackError(f"{parameter.name}: the minimum is above the maximum")
    default = from_value(rules.default_value)
    if default not in (None, "", []) and (faults := list(check(parameter, default))):
        raise PackError(f"{summary(faults)} as the default")
    return parameter


def _is_file(field: FieldDescriptor) -> bool:
    inner = field.message_type
    return bool(inner and inner.full_name == file_pb2.File.DESCRIPTOR.full_name)


def _format(field: FieldDescriptor, stated: str) -> str:
    """A file and bytes are known by their types."""
    own = FILE if _is_file(field) else BYTES if field.type == field.TYPE_BYTES else ""
    if stated and stated != own and (own or stated in (FILE, BYTES)):
        raise PackError(f"{field.full_name}: its type cannot have the format {stated!r}")
    return own or stated


def _cannot_be_empty(field: FieldDescriptor, rules: FieldRules, *, nested: bool) -> str | None:
    if nested or is_map(field) or not (field.is_repeated or field.type == field.TYPE_STRING):
        return "it is for a text or a list at the top level"
    if rules.entity or (not field.is_repeated and (rules.format or rules.pattern)):
        return "an entity, a format or a pattern rules out an empty value"
    if not (field.is_repeated or field.has_presence):
        return "mark it `optional`, or a missing text would pass for an empty one"
    return None


def _shape(field: FieldDescriptor, within: Sequence[str]) -> dict[str, object]:
    """As JSON Schema. A message inside itself is left open."""
    inner, shape = field.message_type, dict[str, object]()
    if inner and is_map(field):
        return {"type": "object", "additionalProperties": _shape(inner.fields[1], within)}
    if field.enum_type:
        shape = {
            "enum": [v.name for v in field.enum_type.values if not stands_for_no_value(v.name)]
        }
    elif not inner:
        shape = {"type": pb.ValueType.Name(type_of(field)).removeprefix("VALUE_TYPE_").lower()}
    elif not (is_well_known(inner) or inner.full_name in within or len(within) == _SHAPE_DEPTH):
        fields = {each.name: _shape(each, (*within, inner.full_name)) for each in inner.fields}
        shape = {"type": "object", "properties": fields}
    return {"type": "array", "items": shape} if field.is_repeated else shape


def _rules(field: FieldDescriptor) -> FieldRules:
    # Parsing again finds our extension, which the pack's own pool knows under another identity.
    options = FieldOptions.FromString(field.GetOptions().SerializeToString())
    rules: FieldRules = options.Extensions[options_pb2.field]
    return rules


def _nested_fields(message: Descriptor, seen: set[str]) -> Iterator[FieldDescriptor]:
    for field in message.fields:
        if (inner := field.message_type) and not (is_well_known(inner) or inner.full_name in seen):
            seen.add(inner.full_name)
            yield from () if is_map(field) else inner.fields
            yield from _nested_fields(inner, seen)
