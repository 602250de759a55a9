"""Who a request comes from, and which skills they may use."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import time
from typing import TYPE_CHECKING

from skillyard.errors import NotFoundError
from skillyard_skills.access.rules import AccessContext
from skillyard_skills.access.tokens import Principal

if TYPE_CHECKING:
    from skillyard_server.release.release import Release


@dataclass(frozen=True)
class Requester:
    principal: Principal = field(default_factory=Principal)
    authorization: str = ""
    """Passed on to the executor, which believes nobody."""
    name: str = "(owner)"
    """For the record of who did what."""
    unrestricted: bool = False
    """For evaluation: only a skill that is disabled is out of reach."""


class SkillAccess:
    """For one requester. The steps of a turn share it, so their barred skills are found once."""

    def __init__(self, requester: Requester, environment: str) -> None:
        self.requester, self._environment = requester, environment
        # One entry for the catalogue, which leaves hours out, and one for recall.
        self._latest: dict[bool, tuple[object, set[str]]] = {}

    def barred(self, release: "Release", roles: Sequence[str], now: time | None) -> set[str]:
        if self.requester.unrestricted:
            return release.pack.disabled
        key = release.id, tuple(roles), now and (now.hour, now.minute)
        known, barred = self._latest.get(now is None, (None, set()))
        if key != known:
            held = self.requester.principal.roles_for(roles)
            barred = release.pack.barred(AccessContext(held, self._environment, now))
            self._latest[now is None] = key, barred
        return barred

    def hidden(self, release: "Release") -> set[str]:
        """The owner may act for any role, so there is nothing to hide."""
        return self.barred(release, (), None) if self.requester.principal.name else set()

    def check(self, release: "Release", *skills: str) -> None:
        """A hidden skill is refused in the same words as an unknown one."""
        for skill in skills:
            if skill in self.hidden(release) or skill not in release.pack.entries:
                raise NotFoundError(f"there is no skill {skill!r}")
