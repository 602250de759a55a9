"""Compiles a pack's .proto files into a descriptor pool of its own."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool

import skillyard_protos
from skillyard_protos.v1 import options_pb2
from skillyard_skills.pack.error import PackError

# protoc's warnings, and its logging library's lines, can come before the error.
_CHATTER = re.compile(r": warning: |^WARNING: |^[IW]\d{4} ")


def new_pool() -> DescriptorPool:
    pool = DescriptorPool()
    include(pool, options_pb2.DESCRIPTOR)
    return pool


def include(pool: DescriptorPool, file: Any) -> None:
    """Copy a generated module's DESCRIPTOR, and all that it imports, into `pool`."""
    for dependency in file.dependencies:
        include(pool, dependency)
    _add(pool, FileDescriptorProto.FromString(file.serialized_pb))


def compile_protos(folder: Path, pool: DescriptorPool) -> list[MethodDescriptor]:
    names = sorted(path.name for path in folder.glob("[!.]*.proto"))
    if not names:
        raise PackError(folder, "holds no .proto file; each skill needs an RPC")
    ours = f"skillyard_protos={Path(skillyard_protos.__file__).parent}"
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "descriptors")
        # protoc reports on the process's standard error, so it gets a process of its own.
        command = [sys.executable, "-P", "-m", "grpc_tools.protoc", "-I.", f"-I{ours}"]
        command += ["--include_imports", f"-o{output}", *(f"./{name}" for name in names)]
        run = subprocess.run(
            command, cwd=folder, capture_output=True, errors="replace", check=False
        )
        if run.returncode:
            errors = (line for line in run.stderr.splitlines() if not _CHATTER.search(line))
            raise PackError(folder, next(errors, "protoc failed"))
        for file in FileDescriptorSet.FromString(output.read_bytes()).file:
            _add(pool, file)
    services = [s for name in names for s in pool.FindFileByName(name).services_by_name.values()]
    return [method for service in services for method in service.methods]


def method_path(method: MethodDescriptor) -> str:
    return f"/{method.containing_service.full_name}/{method.name}"


def _add(pool: DescriptorPool, file: FileDescriptorProto) -> None:
    try:
        pool.FindFileByName(file.name)
    except KeyError:
        pool.Add(file)
