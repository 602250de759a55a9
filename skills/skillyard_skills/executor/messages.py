"""Converts between a contract's messages and plain values, checking the contract on the way in."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from skillyard_protos.status import Cause
from skillyard_protos.v1.skill_pb2 import PROBLEM_CODE_WRONG_TYPE, ArgumentProblem, Parameter
from skillyard_protos.values import EXACT_INTEGERS
from skillyard_skills.executor.refusal import RefusedError
from skillyard_skills.pack.contract import is_map
from skillyard_skills.validation import defaults, problem, problems_with, summary


def to_message(
    descriptor: Descriptor, parameters: Sequence[Parameter], values: Mapping[str, Any]
) -> Message:
    values = defaults(parameters) | {name: v for name, v in values.items() if v is not None}
    _refuse(problems_with(parameters, values))
    message = GetMessageClass(descriptor)()
    for field, parameter in zip(descriptor.fields, parameters, strict=True):
        if parameter.name in values:
            try:
                json_format.ParseDict({field.name: values[parameter.name]}, message)
            except json_format.ParseError as error:
                fault = problem(PROBLEM_CODE_WRONG_TYPE, parameter, str(values[parameter.name]))
                fault.expected = f"a value that fits the field ({error})"
                _refuse([fault])
    return message


def given_values(message: Message, parameters: Sequence[Parameter]) -> dict[str, Any]:
    """The fields that are set, by argument name."""
    names = dict(zip(message.DESCRIPTOR.fields, (p.name for p in parameters), strict=True))
    return {names[field]: _plain(field, value) for field, value in message.ListFields()}


def all_values(message: Message) -> dict[str, Any]:
    """Every field that has a value, zeros and empty lists included."""
    return {
        field.name: _plain(field, getattr(message, field.name))
        for field in message.DESCRIPTOR.fields
        if not field.has_presence or message.HasField(field.name)
    }


def _refuse(problems: Sequence[ArgumentProblem]) -> None:
    if problems:
        raise RefusedError(Cause.INVALID_ARGUMENTS, summary(problems), problems)


def _plain(field: Any, value: Any) -> Any:
    if is_map(field):
        item = field.message_type.fields_by_name["value"]
        return {str(key): _scalar(item, value[key]) for key in value}
    return [_scalar(field, item) for item in value] if field.is_repeated else _scalar(field, value)


def _scalar(field: Any, value: Any) -> Any:
    """Protobuf's JSON form, except that 64-bit integers stay numbers while a double holds them."""
    if field.enum_type:
        known = field.enum_type.values_by_number.get(value)
        return known.name if known else value
    if field.message_type:
        well_known = field.message_type.full_name.startswith("google.protobuf.")
        return json_format.MessageToDict(value) if well_known else all_values(value)
    if field.type == FieldDescriptor.TYPE_FLOAT:
        return float(f"{value:.7g}")
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return str(value) if isinstance(value, int) and abs(value) >= EXACT_INTEGERS else value
