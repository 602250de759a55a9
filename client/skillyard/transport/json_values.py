"""Bytes and files travel in a call's JSON as base64 text and as objects."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

from google.protobuf.struct_pb2 import Struct

from skillyard.errors import InvalidRequestError
from skillyard_protos.v1.file_pb2 import File
from skillyard_protos.v1.skill_pb2 import Parameter
from skillyard_protos.values import to_struct


def struct_of(arguments: Mapping[str, Any]) -> Struct:
    try:
        return to_struct({name: _encoded(value) for name, value in arguments.items()})
    except (TypeError, ValueError, AttributeError, RecursionError):
        raise InvalidRequestError(
            "arguments must map names to JSON values, bytes or files"
        ) from None


def with_bytes(parameters: Sequence[Parameter], values: Mapping[str, Any]) -> dict[str, Any]:
    known = {parameter.name: parameter for parameter in parameters}
    return {name: _decoded(known.get(name, Parameter()), value) for name, value in values.items()}


def _encoded(value: Any) -> Any:
    if isinstance(value, bytes | bytearray | memoryview):
        return base64.b64encode(value).decode()
    if isinstance(value, File):
        given = ("id", "name") if value.id else ("name", "media_type", "content")
        held = {name: getattr(value, name) for name in given}
        return _encoded({name: each for name, each in held.items() if each != ""})
    if isinstance(value, Mapping):
        return {key: _encoded(item) for key, item in value.items()}
    return [_encoded(item) for item in value] if isinstance(value, list | tuple) else value


def _decoded(parameter: Parameter, value: Any) -> Any:
    if isinstance(value, list):
        return [_decoded(parameter, item) for item in value]
    if isinstance(value, dict) and parameter.fields:
        return with_bytes(parameter.fields, value)
    is_bytes = parameter.rules.format == "bytes" and isinstance(value, str)
    return base64.b64decode(value) if is_bytes else value
