"""Puts back the nulls that a tool's schema requires, which a call leaves out."""

from collections.abc import Sequence
from typing import Any

from skillyard_protos.v1.skill_pb2 import Parameter


def with_nulls(parameters: Sequence[Parameter], value: Any) -> Any:
    if isinstance(value, list):
        return [with_nulls(parameters, item) for item in value]
    if not isinstance(value, dict):
        return value
    nulls = {p.name: None for p in parameters if p.rules.default_value.HasField("null_value")}
    inner = {p.name: with_nulls(p.fields, value[p.name]) for p in parameters if p.name in value}
    return nulls | value | inner
