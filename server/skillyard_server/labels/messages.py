"""Labelled rows as they travel in requests and responses."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from google.protobuf.struct_pb2 import Struct

from skillyard_protos.v1.comparison_pb2 import LabelledRow
from skillyard_protos.v1.feedback_pb2 import Feedback
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_protos.values import from_struct, to_struct, with_integers
from skillyard_server.labels import Label
from skillyard_server.labels.arguments import arguments_in
from skillyard_server.labels.now import parse_now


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


def with_long_integers(label: Label, skills: Mapping[str, Skill]) -> Label:
    """As numbers again, after a message has carried them as text."""
    if not (label.arguments and label.skill and label.skill in skills):
        return label
    return replace(label, arguments=with_integers(skills[label.skill].inputs, label.arguments))


def struct_of(arguments: Mapping[str, Any] | None) -> Struct | None:
    return None if arguments is None else to_struct(arguments)
