"""Bytes and files, which are base64 text everywhere but in a Python handler."""

import base64
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor

from skillyard_protos.v1 import file_pb2
from skillyard_protos.v1.skill_pb2 import Parameter
from skillyard_skills.bindings.handler import File, SkillError
from skillyard_skills.pack.contract import is_map
from skillyard_skills.pack.formats import FILE

MAX_FILE_BYTES = 20 << 20
MAX_MESSAGE_BYTES = 28 << 20
"""With such a file in base64."""
_BYTES_VALUE = "google.protobuf.BytesValue"

Convert = Callable[[FieldDescriptor, Any], Any]


def is_file(field: FieldDescriptor) -> bool:
    inner = field.message_type
    return bool(inner and inner.full_name == file_pb2.File.DESCRIPTOR.full_name)


def files_among(parameters: Sequence[Parameter]) -> list[Parameter]:
    return [parameter for parameter in parameters if parameter.rules.format == FILE]


def encoded(field: FieldDescriptor, value: Any) -> Any:
    """What a handler returned. Anything else is left for the contract's check."""
    if is_file(field):
        if isinstance(value, File):
            value = {"name": value.name, "media_type": value.media_type, "content": value.content}
        if isinstance(value, Mapping) and isinstance(value.get("content"), bytes | bytearray):
            return {**value, "content": base64.b64encode(value["content"]).decode()}
        return value
    raw = isinstance(value, bytes | bytearray | memoryview)
    return base64.b64encode(value).decode() if raw else value


def decoded(field: FieldDescriptor, value: Any) -> Any:
    """A checked argument, for a handler."""
    return file_of(value) if is_file(field) else _bytes_of(value)


def file_of(argument: Mapping[str, Any]) -> File:
    file = foreign_file(argument)
    return File(file["name"], _bytes_of(file["content"]), file["media_type"])


def foreign_file(file: Mapping[str, Any]) -> dict[str, Any]:
    """For another system, to which the executor's id means nothing. Raises SkillError."""
    if file.get("size") and not file.get("content"):
        raise SkillError(f"the file {file.get('name', '')!r} came without its content")
    return {key: file.get(key) or "" for key in ("name", "media_type", "content")}


def with_foreign_files(inputs: Sequence[Parameter], arguments: Mapping[str, Any]) -> dict[str, Any]:
    sent = dict(arguments)
    for parameter in (p for p in files_among(inputs) if p.name in sent):
        value = sent[parameter.name]
        sent[parameter.name] = (
            [*map(foreign_file, value)] if parameter.repeated else foreign_file(value)
        )
    return sent


def converted(
    descriptor: Descriptor,
    parameters: Sequence[Parameter],
    values: Mapping[str, Any],
    convert: Convert,
) -> Mapping[str, Any]:
    """With `convert` applied to each file, and to each bytes value at any depth."""
    if not _has_contents(descriptor):
        return values
    fields = {p.name: field for p, field in zip(parameters, descriptor.fields, strict=True)}
    return _in_fields(fields, values, convert)


def _in_fields(
    fields: Mapping[str, Any], values: Mapping[str, Any], convert: Convert
) -> dict[str, Any]:
    def each(field: Any, value: Any) -> Any:
        if is_map(field) and isinstance(value, Mapping):
            item = field.message_type.fields_by_name["value"]
            return {key: one(item, own) for key, own in value.items()}
        if field.is_repeated and isinstance(value, list | tuple):
            return [one(field, item) for item in value]
        return one(field, value)

    def one(field: Any, value: Any) -> Any:
        if _is_content(field):
            return None if value is None else convert(field, value)
        if (inner := field.message_type) and isinstance(value, Mapping) and _has_contents(inner):
            spelled = {name: own for own in inner.fields for name in (own.json_name, own.name)}
            return _in_fields(spelled, value, convert)
        return value

    return {k: each(fields[k], value) if k in fields else value for k, value in values.items()}


def _is_content(field: FieldDescriptor) -> bool:
    wrapped = field.message_type and field.message_type.full_name == _BYTES_VALUE
    return bool(wrapped) or field.type == field.TYPE_BYTES or is_file(field)


@lru_cache(maxsize=4096)
def _has_contents(descriptor: Descriptor) -> bool:
    messages = [descriptor]
    for message in messages:  # It grows as it is read.
        if any(map(_is_content, message.fields)):
            return True
        inner = {field.message_type for field in message.fields if field.message_type}
        messages += (m for m in inner if m not in messages and m.full_name != "google.protobuf.Any")
    return False


def _bytes_of(text: str) -> bytes:
    return base64.urlsafe_b64decode(text + "=" * (-len(text) % 4))
