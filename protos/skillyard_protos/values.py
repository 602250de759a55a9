"""Converts between protobuf's JSON messages and plain Python values.

A Struct holds every number as a double. A whole number too long for one travels as a string of
its digits, as in protobuf's own JSON, and `with_integers` turns it back.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from google.protobuf.struct_pb2 import Struct, Value

from skillyard_protos.v1.executor_pb2 import ExecuteResponse, Outcome
from skillyard_protos.v1.skill_pb2 import (
    VALUE_TYPE_INTEGER,
    VALUE_TYPE_NUMBER,
    VALUE_TYPE_STRING,
    VALUE_TYPE_UNSPECIFIED,
    Parameter,
)

# A double is exact for whole numbers below this.
EXACT_INTEGERS = 2**53
SHADOWED = "shadowed"
_LONG = re.compile(r"-?[1-9][0-9]{15,63}")


def to_struct(fields: Mapping[str, Any]) -> Struct:
    struct = Struct()
    struct.update(with_digits(dict(fields)))
    return struct


def to_value(value: Any) -> Value:
    return to_struct({"value": value}).fields["value"]


def from_struct(struct: Struct) -> dict[str, Any]:
    """Keys come out sorted, since a protobuf map has no order of its own."""
    return {name: from_value(struct.fields[name]) for name in sorted(struct.fields)}


def from_value(value: Value) -> Any:
    """Whole numbers come out as `int`."""
    match value.WhichOneof("kind"):
        case "number_value":
            number = value.number_value
            return int(number) if number.is_integer() and abs(number) < EXACT_INTEGERS else number
        case "string_value":
            return value.string_value
        case "bool_value":
            return value.bool_value
        case "struct_value":
            return from_struct(value.struct_value)
        case "list_value":
            return [from_value(item) for item in value.list_value.values]
        case _:
            return None


def with_digits(value: Any) -> Any:
    """A JSON value, with each whole number that a double would round as a string."""
    if isinstance(value, dict):
        return {key: with_digits(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [with_digits(item) for item in value]
    return str(value) if isinstance(value, int) and abs(value) >= EXACT_INTEGERS else value


def with_integers(parameters: Sequence[Parameter], values: Mapping[str, Any]) -> dict[str, Any]:
    """Undoes `with_digits`, in the fields that take a number."""
    known = {parameter.name: parameter for parameter in parameters}
    return {
        name: as_integer(known[name], value) if name in known else value
        for name, value in values.items()
    }


def as_integer(parameter: Parameter, value: Any) -> Any:
    """`with_integers`, for the value of one field."""
    if isinstance(value, list):
        return [as_integer(parameter, item) for item in value]
    if isinstance(value, dict):
        return with_integers(parameter.fields, value)
    numeric = parameter.type in (VALUE_TYPE_INTEGER, VALUE_TYPE_NUMBER)
    if numeric and isinstance(value, str) and _LONG.fullmatch(value):
        return int(value) if abs(int(value)) >= EXACT_INTEGERS else value
    return value


def entity_ids(
    parameters: Sequence[Parameter], values: Mapping[str, Any], within: str = ""
) -> Iterator[tuple[str, str, str]]:
    """The path, the entity and the id as text, of each value that is an entity's, at any depth."""
    for parameter in parameters:
        value, rules = values.get(parameter.name), parameter.rules
        if value is None or not (rules.entity or parameter.fields):
            continue
        listed = parameter.repeated and isinstance(value, list)
        for index, item in enumerate(value if listed else [value]):
            path = within + parameter.name
            if parameter.fields and isinstance(item, Mapping):
                yield from entity_ids(parameter.fields, item, path + f"[{index}]" * listed + ".")
            elif rules.entity and (item != "" or listed or rules.required):
                whole = isinstance(item, float) and item.is_integer()
                yield path, rules.entity, str(int(item) if whole else item)


def is_prose(parameter: Parameter) -> bool:
    """Whether it can hold any text, and so repeat a secret in words that no search would find."""
    rules = parameter.rules
    if parameter.fields:
        return any(map(is_prose, parameter.fields))
    textual = parameter.type in (VALUE_TYPE_STRING, VALUE_TYPE_UNSPECIFIED)
    return textual and not (rules.entity or rules.choices or rules.pattern or rules.format)


def enum_name(enum: Any, number: int) -> str:
    """An enum value as people write it: DECISION_ASK_ARGUMENT is "ask_argument"."""
    name: str = enum.Name(number) if number in enum.values() else str(number)
    return name.removeprefix(enum.Name(0).removesuffix("UNSPECIFIED")).lower()


def outcome_name(answer: ExecuteResponse) -> str:
    """For traces and metrics, where a write that shadow mode held back is no failure."""
    return SHADOWED if answer.shadowed else enum_name(Outcome, answer.outcome)
