"""The contracts that reflection shows to a caller who may use only some skills."""

from collections.abc import Collection, Iterable
from typing import Any

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool

_PUBLIC = ("google/protobuf/", "skillyard_protos/")


def pool_of(methods: Collection[MethodDescriptor]) -> DescriptorPool:
    """Those methods and the types that they need. One file may declare many skills."""
    kept = {each.full_name for method in methods for each in (method, method.containing_service)}
    _reach((kind for method in methods for kind in (method.input_type, method.output_type)), kept)
    pool, added = DescriptorPool(), set[str]()

    def add(file: Any) -> None:
        if file.name not in added:
            added.add(file.name)
            for dependency in file.dependencies:
                add(dependency)
            pool.Add(_narrowed(FileDescriptorProto.FromString(file.serialized_pb), kept))

    for method in methods:
        add(method.containing_service.file)
    return pool


def _reach(kinds: Iterable[Any], kept: set[str]) -> None:
    """A nested type keeps the whole message that it is declared in."""
    for kind in kinds:
        if kind and kind.full_name not in kept:
            kept.add(kind.full_name)
            fields = (*getattr(kind, "fields", ()), *getattr(kind, "extensions", ()))
            used = (t for f in fields for t in (f.message_type, f.enum_type, f.containing_type))
            _reach([kind.containing_type, *getattr(kind, "nested_types", ()), *used], kept)


def _narrowed(file: FileDescriptorProto, kept: Collection[str]) -> FileDescriptorProto:
    def narrow(parts: Any, scope: str) -> None:
        for at in reversed(range(len(parts))):
            if f"{scope}.{parts[at].name}".lstrip(".") not in kept:
                del parts[at]

    if not file.name.startswith(_PUBLIC):
        for parts in (file.message_type, file.enum_type, file.extension, file.service):
            narrow(parts, file.package)
        for service in file.service:
            narrow(service.method, f"{file.package}.{service.name}")
    return file
