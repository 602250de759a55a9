"""Reads another system's answer to a call that it says has succeeded, and invents no value.

proto3 JSON leaves out zeros. Other JSON leaves out what it does not know, and an error sent as a
200 leaves out everything. So an absent number, boolean, enum or list is:

- zero, if the answer is in proto3's form and shows it, by writing a short integer as a string (any
  JSON may quote a long one), and the call did not give that field another value;
- unreported, after a write whose answer is plainly not some other message;
- and otherwise a breach of the contract.
"""

import math
import re
from collections.abc import Collection, Mapping
from typing import Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message

from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_protos.values import EXACT_INTEGERS
from skillyard_skills.bindings.contents import is_file
from skillyard_skills.bindings.messages import UNREPORTED, stated_values
from skillyard_skills.pack import Entry
from skillyard_skills.pack.contract import (
    is_map,
    is_well_known,
    needs_presence,
    stands_for_no_value,
    type_of,
)
from skillyard_skills.pack.validation import defaults

MAX_ANSWER_BYTES = 1 << 20
_INTEGER = re.compile(r"-?[0-9]{1,64}")
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?|NaN|-?Infinity")


def from_json(
    entry: Entry,
    body: Any,
    picked: Mapping[str, Any],
    *,
    arguments: Mapping[str, Any],
    constants: Collection[str] = (),
    done: bool = False,
) -> dict[str, Any]:
    """The response's fields: those `picked` by the binding, and the rest by name from `body`.

    An error can repeat an argument, and has a text of its own, so neither such a field, nor a
    string, nor one of the binding's `constants` shows what the message is. With `done`, the
    binding has proof of its own.
    """
    output, parser = entry.rpc.output_type, _AnswerParser(entry, is_json=True)
    parser.proto3_form = isinstance(body, dict)
    fields = body if isinstance(body, dict) else {}
    named = {name: value for name, value in picked.items() if name in output.fields_by_name}
    values = parser.message(output, fields | named)
    proof = (value for name, value in values.items() if name not in {*arguments, *constants})
    if parser.proto3_form and parser.quotes_integers and not parser.lacks_any(arguments):
        parser.fill_with_zeros()
    elif done or parser.proto3_form or any(v and not isinstance(v, str) for v in proof):
        parser.leave_unreported()
    return values


def from_message(entry: Entry, response: Message) -> dict[str, Any]:
    """On protobuf's own wire, a field without presence that is not sent is zero."""
    parser = _AnswerParser(entry, is_json=False)
    values = parser.message(entry.rpc.output_type, stated_values(response))
    parser.leave_unreported()
    return values


class _AnswerParser:
    """Keeps the fields that the contract names, in the one spelling that its checks know."""

    def __init__(self, entry: Entry, *, is_json: bool) -> None:
        self._writes, self._is_json = entry.skill.effect != pb.EFFECT_READ, is_json
        named = entry.rpc.output_type.fields_by_name
        self._defaulted = [named[name] for name in defaults(entry.skill.outputs)]
        self._gaps: list[tuple[dict[str, Any], FieldDescriptor]] = []
        self._blanks: list[tuple[dict[str, Any], FieldDescriptor]] = []  # Absent strings.
        self.proto3_form = True
        """Whether no foreign field, null or written-out zero has been met."""
        self.quotes_integers = False

    def lacks_any(self, arguments: Mapping[str, Any]) -> bool:
        return any(arguments.get(field.name) for _, field in self._gaps)

    def fill_with_zeros(self) -> None:
        for values, field in self._gaps:
            values[field.name] = {} if is_map(field) else field.default_value
            if field.enum_type and not field.is_repeated:
                values[field.name] = field.enum_type.values[0].name

    def leave_unreported(self) -> None:
        """A write is done without its values. A read has nothing else to give."""
        if self._writes and self._gaps:
            for values, field in (*self._gaps, *self._blanks):
                values[field.name] = UNREPORTED

    def message(self, descriptor: Descriptor, stated: Mapping[str, Any]) -> dict[str, Any]:
        values: dict[str, Any] = {}
        unread = set(stated)
        for field in descriptor.fields:
            key = field.name if field.name in stated else field.json_name
            unread.discard(key)
            if (value := stated.get(key)) is not None:
                values[field.name] = self._field(field, value)
            elif field in self._defaulted:
                pass
            elif field.is_repeated or needs_presence(field):
                self._gaps.append((values, field))
            elif self._is_json and not field.has_presence:
                self._blanks.append((values, field))
            if key in stated and (value is None or not (value or field.has_presence)):
                self.proto3_form = False
        self.proto3_form &= not unread
        return values

    def _field(self, field: Any, value: Any) -> Any:
        if is_map(field) and isinstance(value, dict):
            item = field.message_type.fields_by_name["value"]
            return {
                key: each if item.enum_type else self._value(item, each)
                for key, each in value.items()
            }
        if field.is_repeated and isinstance(value, list):
            items = [self._value(field, each) for each in value]
            return UNREPORTED if UNREPORTED in items else items
        return self._value(field, value)

    def _value(self, field: Any, value: Any) -> Any:
        whole = isinstance(value, int) and not isinstance(value, bool)
        if is_file(field) and isinstance(value, dict):  # Another system's id names no kept file.
            named = {key: value[key] for key in ("name", "content") if key in value}
            return named | {"media_type": value.get("media_type") or value.get("mediaType") or ""}
        if inner := field.message_type:
            own = isinstance(value, dict) and not is_well_known(inner)
            return self.message(inner, value) if own else value
        if enum := field.enum_type:
            # On the wire, a bare number is one that the other side's own enum does not know.
            if whole and self._is_json and value in enum.values_by_number:
                value = enum.values_by_number[value].name
            return None if isinstance(value, str) and stands_for_no_value(value) else value
        if type_of(field) == pb.VALUE_TYPE_STRING:
            return str(value) if whole and field.type == FieldDescriptor.TYPE_STRING else value
        if type_of(field) == pb.VALUE_TYPE_BOOLEAN:
            return value
        if isinstance(value, str) and _NUMBER.fullmatch(value):
            value = int(value) if _INTEGER.fullmatch(value) else float(value)
            integer = type_of(field) == pb.VALUE_TYPE_INTEGER
            self.quotes_integers |= integer and abs(value) < EXACT_INTEGERS
        # A result has no place for NaN or an infinity.
        unreported = self._writes and isinstance(value, float) and not math.isfinite(value)
        return UNREPORTED if unreported else value
