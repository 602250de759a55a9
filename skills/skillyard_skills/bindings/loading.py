"""Makes a handler of each binding: a Python function, HTTP, gRPC, or a mounted tool."""

import asyncio
import copy
import importlib
import importlib.util
import inspect
import os
import sys
import uuid
from types import ModuleType
from typing import Any

from skillyard_skills.bindings.contents import converted, decoded
from skillyard_skills.bindings.grpc_binding import GrpcHandler
from skillyard_skills.bindings.handler import Call, Handler
from skillyard_skills.bindings.secrets import keeping_secrets, secrets_of
from skillyard_skills.pack import Entry, Pack, PackError
from skillyard_skills.pack.bindings import Binding
from skillyard_skills.pack.folder import MANIFEST
from skillyard_skills.pack.operations import OperationBinding
from skillyard_skills.pack.validation import is_always_given


def new_package(pack: Pack) -> str:
    """The pack's folder becomes a package, so its modules can import one another relatively."""
    importlib.invalidate_caches()
    package = ModuleType(f"pack_{uuid.uuid4().hex}")
    package.__path__ = [str(pack.path.resolve())]
    sys.modules[package.__name__] = package
    return package.__name__


def load_handlers(pack: Pack, package: str) -> dict[str, Handler]:
    handlers = {}
    for skill, entry in pack.entries.items():
        if entry.binding:
            try:
                handler = _load(package, entry.binding, entry)
                handlers[skill] = keeping_secrets(handler, secrets_of(entry.binding, os.environ))
            except Exception as error:  # The pack's own code runs here, and may raise anything.
                cause = f"{type(error).__name__}: {error}".replace(f"{package}.", "")
                place = (
                    (pack.path / MANIFEST, f"bindings.{skill}") if pack.code else (pack.path, skill)
                )
                raise PackError(*place, cause) from error
    return handlers


def _load(package: str, binding: Binding, entry: Entry) -> Handler:
    if isinstance(binding, OperationBinding):
        from skillyard_skills.bindings.operation_binding import OperationHandler  # Slow to import.

        return OperationHandler(binding, entry)
    if binding.http:
        from skillyard_skills.bindings.http_binding import HttpHandler  # Slow to import.

        return HttpHandler(binding.http, entry)
    if binding.grpc:
        return GrpcHandler(binding.grpc, entry)
    if binding.mcp:
        if not importlib.util.find_spec("mcp"):
            raise ImportError("install Skillyard again with the `mcp` extra")
        from skillyard_skills.bindings.mcp_binding import McpHandler

        return McpHandler(binding.mcp, entry)
    assert binding.python
    return _function(package, binding.python, entry)


def _function(package: str, reference: str, entry: Entry) -> Handler:
    module, _, name = reference.partition(":")
    function = getattr(importlib.import_module(f"{package}.{module}"), name)
    inputs = entry.skill.inputs
    for given in (inputs, filter(is_always_given, inputs)):  # The fullest call and the barest.
        inspect.signature(function).bind(None, **dict.fromkeys(p.name for p in given))

    def handler(call: Call, arguments: dict[str, Any]) -> Any:
        given = converted(entry.rpc.input_type, inputs, arguments, decoded)
        returned = function(call, **copy.deepcopy(given))  # A retry gets them unchanged.
        # On a loop of its own, a coroutine that blocks holds up nothing but its thread.
        return asyncio.run(returned) if inspect.iscoroutine(returned) else returned

    return handler
