"""The releases of a pack that the executor can run, each with its handlers."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from skillyard_skills.bindings.handler import Handler
from skillyard_skills.bindings.loading import load_handlers, new_package
from skillyard_skills.executor.control import ReleaseFiles, ReleaseSet
from skillyard_skills.pack import Pack, load_pack, revised

# For calls that were on their way when their release was replaced, whose skill may be gone by now.
_GRACE_SECONDS = 60


@dataclass(frozen=True)
class LoadedRelease:
    pack: Pack
    handlers: Mapping[str, Handler]


@dataclass(frozen=True)
class _Code:
    """The folder as it was read once. Its modules are imported once, whatever the cards say."""

    edition: LoadedRelease
    package: str

    @classmethod
    def of(cls, pack: Pack) -> "_Code":
        package = new_package(pack)
        return cls(LoadedRelease(pack, load_handlers(pack, package)), package)

    def worded(self, wording: ReleaseFiles) -> LoadedRelease:
        loaded = self.edition
        pack = revised(loaded.pack, wording.files)
        return (
            loaded
            if pack is loaded.pack
            else LoadedRelease(pack, load_handlers(pack, self.package))
        )


class LoadedReleases:
    """`check` raises PackError for a pack that must not be served."""

    def __init__(self, pack: Pack, check: Callable[[Pack], None] = lambda _: None) -> None:
        check(pack)
        self._check = check
        self._first = _Code.of(pack)
        self._codes: dict[int, _Code] = {}
        self._replaced: dict[str, float] = {}
        self._state = {"": self._first.edition}, [""]

    @property
    def stable(self) -> LoadedRelease:
        return self.named("")[0]

    @property
    def in_force(self) -> list[LoadedRelease]:
        editions, in_force = self._state
        return [editions[release] for release in in_force]

    def named(self, release: str) -> tuple[LoadedRelease, Pack]:
        """That edition or else the stable one, and the pack whose limits are in force for it."""
        editions, in_force = self._state
        stable = editions[in_force[0]]
        if release in in_force:
            return editions[release], editions[release].pack
        recent = time.monotonic() < self._replaced.get(release, -math.inf) + _GRACE_SECONDS
        return editions.get(release, stable) if release and recent else stable, stable.pack

    def obey(self, orders: ReleaseSet) -> None:
        """Raises PackError, and then nothing has changed. It may run on another thread."""
        numbers = {wording.code for wording in orders.releases.values()}
        known = self._codes or dict.fromkeys(numbers, self._first)
        path = self._first.edition.pack.path
        codes = {n: known.get(n) or _Code.of(load_pack(path)) for n in numbers}
        held = self._state[0] if self._codes else {}
        editions = {
            release: held.get(release) or codes[wording.code].worded(wording)
            for release, wording in orders.releases.items()
        }
        for edition in editions.values():
            self._check(edition.pack)
        left = dict.fromkeys(self._state[1], time.monotonic())
        self._replaced = {r: at for r, at in (self._replaced | left).items() if r in editions}
        self._codes, self._state = codes, (editions, orders.in_force)
