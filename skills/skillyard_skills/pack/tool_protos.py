"""Describes tools' parameters as protobuf messages and RPCs."""

import re
from collections.abc import Mapping, Sequence

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
)

from skillyard_protos.v1 import file_pb2, options_pb2
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_skills.pack.bindings import Binding
from skillyard_skills.pack.operations import OperationBinding

SERVICE = "tools.v1.ToolService"
_VALUE = ".google.protobuf.Value"
_FILE = ".skillyard.v1.File"
_SCALARS = {
    pb.VALUE_TYPE_STRING: FieldDescriptorProto.TYPE_STRING,
    pb.VALUE_TYPE_INTEGER: FieldDescriptorProto.TYPE_INT64,
    pb.VALUE_TYPE_NUMBER: FieldDescriptorProto.TYPE_DOUBLE,
    pb.VALUE_TYPE_BOOLEAN: FieldDescriptorProto.TYPE_BOOL,
}


def contracts(
    inputs: Mapping[str, Sequence[pb.Parameter]], mounted: Mapping[str, Binding]
) -> FileDescriptorProto:
    """A proto2 file, in which every field knows whether it was set, with an RPC for each tool."""
    file = FileDescriptorProto(
        name="tools.proto",
        package="tools.v1",
        dependency=[
            "google/protobuf/struct.proto",
            "skillyard_protos/v1/options.proto",
            file_pb2.DESCRIPTOR.name,
        ],
    )
    service = file.service.add(name="ToolService")
    taken: set[str] = set()
    for tool, parameters in inputs.items():
        name = "".join(w[:1].upper() + w[1:] for w in identifier(tool, taken).split("_"))
        file.message_type.append(_message(f"{name}Request", parameters))
        response = file.message_type.add(name=f"{name}Response")
        if tool in mounted:
            optional = FieldDescriptorProto.LABEL_OPTIONAL
            response.field.add(name="text", number=1, label=optional, type="TYPE_STRING")
            if isinstance(mounted[tool], OperationBinding):
                response.field.add(
                    name="file", number=3, label=optional, type="TYPE_MESSAGE", type_name=_FILE
                )
            response.field.add(
                name="structured", number=2, label=optional, type="TYPE_MESSAGE", type_name=_VALUE
            )
        stem = f".{file.package}.{name}"
        service.method.add(name=name, input_type=f"{stem}Request", output_type=f"{stem}Response")
    return file


def identifier(name: str, taken: set[str]) -> str:
    """A legal protobuf name that differs from those in `taken` in more than case or underscores."""
    base = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")
    base = candidate = base if base[:1].isalpha() else f"x{base}"
    number = 1
    while (key := candidate.replace("_", "").lower()) in taken:
        number += 1
        candidate = f"{base}{number}"
    taken.add(key)
    return candidate


def _message(name: str, parameters: Sequence[pb.Parameter]) -> DescriptorProto:
    """An object is a JSON value, since its schema may allow fields that it does not name."""
    message = DescriptorProto(name=name)
    taken: set[str] = set()
    for number, parameter in enumerate(parameters, 1):
        field = message.field.add(name=identifier(parameter.name, taken), number=number)
        field.label = field.LABEL_REPEATED if parameter.repeated else field.LABEL_OPTIONAL
        field.type = _SCALARS.get(parameter.type, field.TYPE_MESSAGE)
        if field.type == field.TYPE_MESSAGE:
            field.type_name = _VALUE
        field.options.Extensions[options_pb2.field].CopyFrom(parameter.rules)
    return message
