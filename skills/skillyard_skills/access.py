"""Whether a skill may be used. Recall and the executor ask the same question."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import time

from skillyard_protos.v1.skill_pb2 import Skill


@dataclass(frozen=True)
class Situation:
    roles: Collection[str]
    environment: str
    time_of_day: time

    def bars(self, skill: Skill) -> str | None:
        """Why the skill may not be used, if it may not."""
        access = skill.access
        if access.disabled:
            return "is disabled"
        if access.roles and not any(role in access.roles for role in self.roles):
            return f"needs the role {' or '.join(access.roles)}"
        if access.environments and self.environment not in access.environments:
            return f"runs only in {' or '.join(access.environments)}"
        if access.hours and not any(map(self._within, access.hours)):
            return f"runs only at {', '.join(access.hours)}"
        return None

    def _within(self, span: str) -> bool:
        (start, end), now = span.split("-"), self.time_of_day.strftime("%H:%M")
        return start <= now < end if start < end else not end <= now < start
