"""Imports the Python functions that a pack binds its skills to."""

import importlib
import inspect
import sys
import uuid
from collections.abc import Callable
from types import ModuleType
from typing import Any

from skillyard_skills.pack import Entry, Pack, PackError
from skillyard_skills.pack.folder import MANIFEST

Handler = Callable[..., Any]


def load_handlers(pack: Pack) -> dict[str, Handler]:
    """The pack's folder becomes a package, so its modules can import one another relatively."""
    package = ModuleType(f"pack_{uuid.uuid4().hex}")
    package.__path__ = [str(pack.path.resolve())]
    sys.modules[package.__name__] = package
    handlers = {}
    for skill, entry in pack.entries.items():
        if entry.handler:
            try:
                handlers[skill] = _load(package.__name__, entry)
            except Exception as error:  # The pack's own code runs here, and may raise anything.
                cause = f"{type(error).__name__}: {error}".replace(f"{package.__name__}.", "")
                raise PackError(pack.path / MANIFEST, f"bindings.{skill}", cause) from error
    return handlers


def _load(package: str, entry: Entry) -> Handler:
    module, _, name = entry.handler.partition(":")
    handler: Handler = getattr(importlib.import_module(f"{package}.{module}"), name)
    if inspect.iscoroutinefunction(handler):
        raise TypeError(f"{name} is async; a handler is a plain function, run on a thread")
    inputs = entry.skill.inputs
    always = [p for p in inputs if p.rules.required or p.rules.HasField("default_value")]
    for given in (inputs, always):  # The fullest call and the barest.
        inspect.signature(handler).bind(None, **dict.fromkeys(p.name for p in given))
    return handler
