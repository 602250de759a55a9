"""Whether a skill may be used. Recall and the executor ask the same question."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import time

from skillyard_protos.v1.skill_pb2 import Skill


@dataclass(frozen=True)
class AccessContext:
    roles: Collection[str]
    environment: str
    time_of_day: time | None
    """None leaves hours out, as for a list that is kept."""

    def denial(self, skill: Skill) -> str | None:
        """Why the skill may not be used, if it may not."""
        access = skill.access
        if access.disabled:
            return "is disabled"
        if access.roles and set(access.roles).isdisjoint(self.roles):
            return f"needs the role {' or '.join(access.roles)}"
        if access.environments and self.environment not in access.environments:
            return f"runs only in {' or '.join(access.environments)}"
        if (
            (now := self.time_of_day)
            and access.hours
            and not any(within(h, now) for h in access.hours)
        ):
            return f"runs only at {', '.join(access.hours)}"
        return None


def within(span: str, time_of_day: time) -> bool:
    (start, end), now = span.split("-"), time_of_day.strftime("%H:%M")
    return start <= now < end if start < end else not end <= now < start
