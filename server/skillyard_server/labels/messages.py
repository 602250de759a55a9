"""Labelled rows as they travel in requests and responses."""

from collections.abc import Mapping
from typing import Any

from google.protobuf.struct_pb2 import Struct

from skillyard_protos.v1.comparison_pb2 import LabelledRow
from skillyard_protos.v1.feedback_pb2 import Feedback
from skillyard_protos.values import EXACT_INTEGERS, from_struct, to_struct
from skillyard_server.labels import Label
from skillyard_server.labels.arguments import arguments_in
from skillyard_server.now import parse_now


def row_of(label: Label) -> LabelledRow:
    return LabelledRow(
        text=label.text,
        skill=label.skill or "",
        arguments=struct_of(label.arguments),
        now=label.now.isoformat() if label.now else "",
    )


def label_of(row: LabelledRow | Feedback) -> Label:
    arguments = arguments_in(from_struct(row.arguments)) if row.HasField("arguments") else None
    now = parse_now(row.now) if row.now and arguments else None
    return Label(row.text, row.skill or None, arguments, now)


def struct_of(arguments: Mapping[str, Any] | None) -> Struct | None:
    return None if arguments is None else to_struct(long_integers_as_text(arguments))


def long_integers_as_text(value: Any) -> Any:
    """A Struct would round them."""
    if isinstance(value, Mapping):
        return {name: long_integers_as_text(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(long_integers_as_text, value))
    return str(value) if isinstance(value, int) and abs(value) >= EXACT_INTEGERS else value
