"""The note beside a pack on disk of which texts its editor began with."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from skillyard.errors import InvalidRequestError
from skillyard_server.registry.store import Registry

log = logging.getLogger("skillyard")

# For each registry, the digests of the pack's files.
_BASES = TypeAdapter(dict[str, dict[str, str]])
_NAME = ".skillyard-base.json"


@dataclass(frozen=True)
class BaseNote:
    pack: Path

    def read(self) -> dict[str, dict[str, str]]:
        try:
            return _BASES.validate_json(self._file.read_bytes())
        except FileNotFoundError:
            return {}
        except (OSError, ValidationError) as error:
            raise InvalidRequestError(f"{self._file} cannot be read; delete it") from error

    def write(self, registry: str, digests: Mapping[str, str]) -> None:
        try:
            bases = self.read() | {registry: dict(digests)}
            self._file.write_bytes(_BASES.dump_json(bases, indent=1))
        except OSError as error:
            log.warning(
                "%s: %s; the next publish may report a conflict", self._file, error.strerror
            )

    def catch_up(self, registry: Registry) -> None:
        """For the server's own folder: what was taken in from it is no other editor's work."""
        state = registry.state()
        try:
            noted = self.read().get(state.id)
        except InvalidRequestError:  # `publish` says so, and a server has no need of it.
            return
        if noted is None:
            return
        served = registry.pack_digests(state.latest)
        taken = {p for p in {*noted, *served} if state.folder.get(p) == served.get(p)}
        base = {p: each for p, each in noted.items() if p not in taken}
        base |= {p: each for p, each in served.items() if p in taken}
        if base != noted:
            self.write(state.id, base)

    @property
    def _file(self) -> Path:
        if self.pack.is_dir():
            return self.pack / _NAME
        return self.pack.with_name(f".{self.pack.name}{_NAME}")
