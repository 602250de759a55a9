"""Compiles a pack's .proto files into a descriptor pool of its own."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.descriptor_pb2 import (
    FieldDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
)
from google.protobuf.descriptor_pool import DescriptorPool

import skillyard_protos
from skillyard_protos.v1 import file_pb2, options_pb2
from skillyard_skills.pack.error import PackError

# protoc's warnings, and its logging library's lines, can come before the error.
_CHATTER = re.compile(r": warning: |^WARNING: |^[IW]\d{4} ")


def new_pool() -> DescriptorPool:
    pool = DescriptorPool()
    include(pool, options_pb2.DESCRIPTOR)
    include(pool, file_pb2.DESCRIPTOR)
    return pool


def include(pool: DescriptorPool, file: Any) -> None:
    """Copy a generated module's DESCRIPTOR, and all that it imports, into `pool`."""
    for dependency in file.dependencies:
        include(pool, dependency)
    _add(pool, FileDescriptorProto.FromString(file.serialized_pb))


def proto_names(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.glob("[!.]*.proto"))


def compile_protos(folder: Path) -> bytes:
    """A serialized FileDescriptorSet."""
    names = proto_names(folder)
    if not names:
        raise PackError(folder, "holds no .proto file; each skill needs an RPC")
    ours = f"skillyard_protos={Path(skillyard_protos.__file__).parent}"
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "descriptors")
        # protoc reports on the process's standard error, so it gets a process of its own.
        command = [sys.executable, "-P", "-m", "grpc_tools.protoc", "-I.", f"-I{ours}"]
        command += ["--include_imports", "--include_source_info", f"-o{output}"]
        command += [f"./{name}" for name in names]
        run = subprocess.run(
            command, cwd=folder, capture_output=True, errors="replace", check=False
        )
        if run.returncode:
            errors = (line for line in run.stderr.splitlines() if not _CHATTER.search(line))
            raise PackError(folder, next(errors, "protoc failed"))
        compiled = FileDescriptorSet.FromString(output.read_bytes())
    for file in compiled.file:
        if file.name in names:
            _keep_comments(file)
        file.ClearField("source_code_info")
    return compiled.SerializeToString()


def add_protos(pool: DescriptorPool, compiled: bytes, folder: Path) -> list[MethodDescriptor]:
    """Returns the methods of the folder's own files."""
    files = FileDescriptorSet.FromString(compiled).file
    for file in files:
        _add(pool, file)
    names = sorted({file.name for file in files}.intersection(proto_names(folder)))
    services = [s for name in names for s in pool.FindFileByName(name).services_by_name.values()]
    return [method for service in services for method in service.methods]


def method_path(method: MethodDescriptor) -> str:
    return f"/{method.containing_service.full_name}/{method.name}"


def id_for(method: MethodDescriptor) -> str:
    """The id that a new card for it is given: query_stock for QueryStock."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", method.name).lower()


def _keep_comments(file: FileDescriptorProto) -> None:
    """A pool drops comments, so each field's becomes the `description` among its rules."""
    for location in file.source_code_info.location:
        if comment := (location.leading_comments or location.trailing_comments).split():
            part: Any = file
            for number, index in zip(location.path[::2], location.path[1::2], strict=False):
                declared = part.DESCRIPTOR.fields_by_number.get(number)
                if not declared or declared.name not in ("message_type", "nested_type", "field"):
                    break
                part = getattr(part, declared.name)[index]
            if isinstance(part, FieldDescriptorProto):
                rules = part.options.Extensions[options_pb2.field]
                rules.description = rules.description or " ".join(comment)


def _add(pool: DescriptorPool, file: FileDescriptorProto) -> None:
    try:
        pool.FindFileByName(file.name)
    except KeyError:
        pool.Add(file)
