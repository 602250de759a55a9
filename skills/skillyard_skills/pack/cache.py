"""Keeps a folder's parsed cards and compiled contracts for the next process that loads it.

Only parsing is spared: every check still runs, and a folder that fails one is not kept.
"""

import base64
import contextlib
import sys
from collections.abc import Iterator
from contextvars import ContextVar
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol

import jinja2
import yaml
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from skillyard_skills.pack.descriptors import proto_names
from skillyard_skills.pack.document import parsed_yaml
from skillyard_skills.pack.model import Files, Pack
from skillyard_skills.pack.replies import template_names, templates_of


class JsonStore(Protocol):
    """JSON values by their sources. It forgets them when this package or the protos change."""

    def get(self, sources: object) -> Any:
        """None if it has none."""

    def put(self, sources: object, value: object) -> None: ...


_store = ContextVar[JsonStore | None]("store", default=None)


@contextlib.contextmanager
def caching_in(store: JsonStore) -> Iterator[None]:
    """Outside this, loading a pack reads and writes no cache."""
    token = _store.set(store)
    try:
        yield
    finally:
        _store.reset(token)


class FolderCache:
    def __init__(self, folder: Path, cards: Files) -> None:
        self._folder, self._texts = folder, sorted(cards.values())
        self._store = _store.get()
        self._sources = self._sources_now() if self._store else None
        self._restored = False

    def restore(self) -> bytes | None:
        """Has the cards remembered as if they had been parsed, and returns what protoc made."""
        if not (self._store and self._sources and (kept := self._store.get(self._sources))):
            return None
        descriptors = base64.b64decode(kept["descriptors"])
        if self._imports_other_files(descriptors):
            return None
        parsed_yaml.add({text: (fields, size) for text, (fields, size) in kept["cards"].items()})
        template_names.add({source: set(names) for source, names in kept["templates"].items()})
        self._restored = True
        return descriptors

    def keep(self, pack: Pack, descriptors: bytes) -> None:
        if self._restored or not (self._store and self._sources):
            return
        # A file that was saved while protoc ran may not be the one that it read.
        if self._imports_other_files(descriptors) or self._sources != self._sources_now():
            return
        templates = (source for skill in pack.skills for source in templates_of(skill).values())
        kept = {
            "descriptors": base64.b64encode(descriptors).decode(),
            "cards": parsed_yaml.known(self._texts),
            "templates": {s: sorted(names) for s, names in template_names.known(templates).items()},
        }
        self._store.put(self._sources, kept)

    def _sources_now(self) -> object:
        """None if a file cannot be read, which is for protoc to report."""
        try:
            protos = {n: (self._folder / n).read_bytes() for n in proto_names(self._folder)}
        except OSError:
            return None
        parsers = sys.version, yaml.__version__, jinja2.__version__, version("grpcio-tools")
        return parsers, protos, self._texts

    def _imports_other_files(self, descriptors: bytes) -> bool:
        """One in a subfolder is not among the sources, and may hide a standard file of its name."""
        imported = {file.name for file in FileDescriptorSet.FromString(descriptors).file}
        others = imported.difference(proto_names(self._folder))
        return any((self._folder / name).exists() for name in others)
