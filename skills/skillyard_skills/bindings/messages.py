"""Converts between a contract's messages and plain values, checking the contract on the way in."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from ctypes import c_float
from typing import Any

from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from google.protobuf.struct_pb2 import Value

from skillyard_protos.status import Cause
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_protos.v1.options_pb2 import FieldRules
from skillyard_protos.values import (
    EXACT_INTEGERS,
    from_struct,
    from_value,
    to_struct,
    with_digits,
    with_integers,
)
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.bindings.contents import converted, encoded, is_file
from skillyard_skills.pack.contract import is_map, is_well_known, needs_presence
from skillyard_skills.pack.formats import BYTES, is_base64
from skillyard_skills.pack.validation import defaults, problem, problems_with, summary

_JSON = ("google.protobuf.Value", "google.protobuf.Struct", "google.protobuf.ListValue")
MAX_VALUES = 10_000
"""In a call's arguments, at any depth."""
UNREPORTED = object()
"""In a response, a value that the system did not give. The result then lacks the field."""


def to_arguments(
    descriptor: Descriptor, inputs: Sequence[pb.Parameter], sent: Mapping[str, Any]
) -> dict[str, Any]:
    """What a handler gets. Raises RefusedError."""
    values = _checked(descriptor, inputs, _within_limit(sent))
    # Protobuf drops an empty list.
    emptied = {name: value for name, value in sent.items() if value == []}
    held = given_values(_message(descriptor, inputs, values), inputs)
    return defaults(inputs) | emptied | dict(as_sent(held, values))


def to_tool_arguments(
    descriptor: Descriptor, inputs: Sequence[pb.Parameter], sent: Mapping[str, Any]
) -> dict[str, Any]:
    """JSON Schema's numbers have no width to fit into. 7.0 becomes 7, so a call has one form."""
    values = _checked(descriptor, inputs, _within_limit(sent))
    return with_integers(inputs, from_struct(to_struct(values)))


def to_result(
    descriptor: Descriptor, outputs: Sequence[pb.Parameter], returned: Any
) -> dict[str, Any]:
    """What a handler returned, checked. Raises rather than let protobuf fill a gap with a zero."""
    fields = {} if returned is None else returned
    if not isinstance(fields, Mapping):
        raise TypeError(f"expected a dict, got {type(fields).__name__}")
    fields = converted(descriptor, outputs, fields, encoded)
    values = _checked(descriptor, outputs, _reported(fields, fields))
    message = _message(descriptor, outputs, values)
    if gaps := sorted(set(left_out(descriptor, {**defaults(outputs), **fields}))):
        raise ValueError(f"no value for {', '.join(gaps)}")
    return dict(_reported(as_sent(_all_values(message), values), fields))


def as_sent(held: Any, sent: Any) -> Any:
    """`held` came out of a message that `sent` went into. Undoes what a float field has rounded."""
    if isinstance(held, dict) and isinstance(sent, Mapping):
        spelled = {_fold(key): value for key, value in sent.items()}
        return {k: as_sent(v, sent.get(k, spelled.get(_fold(k)))) for k, v in held.items()}
    if isinstance(held, list) and isinstance(sent, list) and len(held) == len(sent):
        return [*map(as_sent, held, sent)]
    if isinstance(held, float) and isinstance(sent, int | float):
        if abs(sent) >= EXACT_INTEGERS:
            return sent
        # A fraction of more digits is the result of a division, and nobody's exact value.
        return float(sent) if sent in (float(f"{sent:.15g}"), sent // 1) else held
    return held


def given_values(message: Message, parameters: Sequence[pb.Parameter]) -> dict[str, Any]:
    """The fields that are set, by argument name."""
    names = dict(zip(message.DESCRIPTOR.fields, (p.name for p in parameters), strict=True))
    return {names[field]: _plain(field, value) for field, value in message.ListFields()}


def stated_values(message: Message) -> dict[str, Any]:
    """Another server's response, less the empty strings and enums that stand for no value."""
    fields: Sequence[Any] = message.DESCRIPTOR.fields
    kept = {field.name for field, _ in message.ListFields()}
    kept |= {field.name for field in fields if field.is_repeated or needs_presence(field)}
    return {
        field.name: _stated(field, getattr(message, field.name))
        for field in fields
        if field.name in kept
    }


def left_out(descriptor: Descriptor, values: Mapping[str, Any]) -> Iterator[str]:
    """The absent fields that would read as a zero, a false or an empty list."""
    for field in descriptor.fields:
        value = values.get(field.name, values.get(field.json_name))
        if value is None:
            if field.is_repeated or needs_presence(field):
                yield field.name
        elif (inner := field.message_type) and not (is_well_known(inner) or value is UNREPORTED):
            if is_map(field):
                value = [{"key": key, "value": item} for key, item in value.items()]
            for item in value if field.is_repeated else [value]:
                yield from (f"{field.name}.{name}" for name in left_out(inner, item))


def _reported(values: Any, marked: Any) -> Any:
    """`values`, less each field that is UNREPORTED in `marked`."""
    if isinstance(values, Mapping) and isinstance(marked, Mapping):
        return {
            k: _reported(v, marked.get(k))
            for k, v in values.items()
            if marked.get(k) is not UNREPORTED
        }
    if isinstance(values, list) and isinstance(marked, list) and len(values) == len(marked):
        return [*map(_reported, values, marked)]
    return values


def _within_limit(arguments: Mapping[str, Any]) -> Mapping[str, Any]:
    values = list(arguments.values())
    for value in values:  # It grows as it is read.
        if isinstance(value, dict | list):
            values += value.values() if isinstance(value, dict) else value
        if len(values) > MAX_VALUES:
            message = f"the arguments hold more than {MAX_VALUES} values; nothing ran"
            raise RefusedError(Cause.INVALID_ARGUMENTS, message)
    return arguments


def _checked(
    descriptor: Descriptor, parameters: Sequence[pb.Parameter], sent: Mapping[str, Any]
) -> dict[str, Any]:
    converted(descriptor, parameters, sent, _check_base64)
    formatted = (p for p in parameters if p.rules.format not in ("", BYTES))
    blank = {p.name for p in formatted if sent.get(p.name) == ""}
    given = {name: v for name, v in sent.items() if v is not None and name not in blank}
    values = defaults(parameters) | with_integers(parameters, given)
    for field, parameter in zip(descriptor.fields, parameters, strict=True):
        if parameter.name in values and parameter.fields and _is_own(field):
            values[parameter.name] = _respelled(field, values[parameter.name])
    _refuse(problems_with(parameters, values))
    return values


def _check_base64(field: FieldDescriptor, value: Any) -> None:
    """Protobuf would drop what is not base64, and keep the rest."""
    if not (is_file(field) or (isinstance(value, str) and is_base64(value))):
        parameter = pb.Parameter(name=field.name, rules=FieldRules(format=BYTES))
        _refuse([problem(pb.PROBLEM_CODE_WRONG_TYPE, parameter, "something else")])


def _message(
    descriptor: Descriptor, parameters: Sequence[pb.Parameter], values: Mapping[str, Any]
) -> Message:
    message = GetMessageClass(descriptor)()
    for field, parameter in zip(descriptor.fields, parameters, strict=True):
        if parameter.name in values:
            # Protobuf would keep the last member of a oneof, and drop the others silently.
            if (oneof := field.containing_oneof) and message.WhichOneof(oneof.name):
                fault = problem(pb.PROBLEM_CODE_AMBIGUOUS, parameter, values[parameter.name])
                fault.expected = f"only one field of {oneof.name}"
                _refuse([fault])
            try:
                json_format.ParseDict({field.name: with_digits(values[parameter.name])}, message)
            except json_format.ParseError as error:
                fault = problem(pb.PROBLEM_CODE_WRONG_TYPE, parameter, str(values[parameter.name]))
                fault.expected = f"a value that fits the field ({error})"
                _refuse([fault])
    return message


def _fold(name: object) -> str:
    return str(name).replace("_", "").lower()


def _is_own(field: FieldDescriptor) -> bool:
    """Whether it holds messages that the pack defines."""
    inner = field.message_type
    return bool(inner and not (is_map(field) or is_well_known(inner) or is_file(field)))


def _stated(field: Any, value: Any) -> Any:
    if not _is_own(field):
        return _plain(field, value)
    return [*map(stated_values, value)] if field.is_repeated else stated_values(value)


def _respelled(field: Any, value: Any) -> Any:
    """Nested values in the one spelling that the checks know. Protobuf reads several."""
    parent = GetMessageClass(field.containing_type)()
    try:
        json_format.ParseDict({field.name: with_digits(value)}, parent)
    except json_format.ParseError:
        return value
    return as_sent(_stated(field, getattr(parent, field.name)), value)


def _all_values(message: Message) -> dict[str, Any]:
    """Every field that has a value, zeros and empty lists included."""
    return {
        field.name: _plain(field, getattr(message, field.name))
        for field in message.DESCRIPTOR.fields
        if not field.has_presence or message.HasField(field.name)
    }


def _refuse(problems: Sequence[pb.ArgumentProblem]) -> None:
    if problems:
        raise RefusedError(Cause.INVALID_ARGUMENTS, summary(problems), problems)


def _plain(field: Any, value: Any) -> Any:
    if is_map(field):
        item = field.message_type.fields_by_name["value"]
        return {str(key): _scalar(item, value[key]) for key in value}
    return [_scalar(field, item) for item in value] if field.is_repeated else _scalar(field, value)


def _scalar(field: Any, value: Any) -> Any:
    """Protobuf's JSON form, except that 64-bit integers stay numbers."""
    if field.enum_type:
        known = field.enum_type.values_by_number.get(value)
        return known.name if known else value
    if field.message_type and field.message_type.full_name in _JSON:
        # A whole number stays one. The pack's pool has classes of its own, hence the copy.
        return from_value(json_format.ParseDict(json_format.MessageToDict(value), Value()))
    if is_file(field):  # A kept file may lack its content, and a new one may be empty.
        given = {own.name: _scalar(own, item) for own, item in value.ListFields()}
        return given if value.id else {"media_type": "", "content": ""} | given
    if field.message_type:
        well_known = is_well_known(field.message_type)
        return json_format.MessageToDict(value) if well_known else _all_values(value)
    if field.type == FieldDescriptor.TYPE_FLOAT:
        return _shortest(value)
    return base64.b64encode(value).decode() if isinstance(value, bytes) else value


def _shortest(single: float) -> float:
    """The 32-bit number in the fewest digits that still tell it from its neighbours."""
    if single.is_integer():
        return single
    shorter = (float(f"{single:.{digits}g}") for digits in range(6, 10))
    return next((number for number in shorter if c_float(number).value == single), single)
