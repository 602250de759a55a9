"""Converts between protobuf's JSON messages and plain Python values."""

from collections.abc import Mapping
from typing import Any

from google.protobuf.struct_pb2 import Struct, Value

# A Struct holds every number as a double, which is exact for whole numbers below this.
EXACT_INTEGERS = 2**53


def to_struct(fields: Mapping[str, Any]) -> Struct:
    struct = Struct()
    struct.update(fields)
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
