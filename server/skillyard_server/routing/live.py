"""The releases that a server answers from."""

from __future__ import annotations

import hashlib
from typing import TYPE_CHECKING

from cachetools import TTLCache

from skillyard.errors import NotFoundError
from skillyard_protos.status import Cause

if TYPE_CHECKING:
    from skillyard_server.release.release import Release

_REPLACED_RELEASES, _REPLACED_SECONDS = 4, 300


class LiveReleases:
    """A replaced release is served a while longer, so that a request ends on the one it began."""

    def __init__(self, stable: Release) -> None:
        self.stable = stable
        self.canary: Release | None = None
        self._percent = 0
        self._replaced: TTLCache[str, Release] = TTLCache(_REPLACED_RELEASES, _REPLACED_SECONDS)

    @property
    def in_force(self) -> list[Release]:
        return [self.stable, self.canary] if self.canary else [self.stable]

    @property
    def served(self) -> list[Release]:
        return [*self.in_force, *self._replaced.values()]

    def swap(self, stable: Release, canary: Release | None = None, percent: int = 0) -> None:
        replaced = self.in_force
        self.stable, self.canary, self._percent = stable, canary, percent
        ids = {release.id for release in self.in_force}
        self._replaced.update({old.id: old for old in replaced if old.id not in ids})

    def for_caller(self, caller: str) -> Release:
        """A larger share only adds callers. Each stable release has other ones try its canaries."""
        if not (self.canary and caller):
            return self.stable
        place = hashlib.sha256(f"{self.stable.id} {caller}".encode()).digest()
        return self.canary if int.from_bytes(place) % 100 < self._percent else self.stable

    def find(self, release: str) -> Release | None:
        in_force = (each for each in self.in_force if release in ("", each.id))
        return next(in_force, None) or self._replaced.get(release)

    def named(self, release: str) -> Release:
        if found := self.find(release):
            return found
        raise NotFoundError(f"release {release!r} is not served", Cause.UNKNOWN_RELEASE)
