"""A caller's copy of one release's catalogue."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Self

from skillyard.errors import NotFoundError
from skillyard.text.normalize import Normalizer
from skillyard.transport.backend import Backend
from skillyard.transport.deadline import Deadline
from skillyard_protos.v1.catalog_pb2 import GetReleaseResponse, ListSkillsRequest
from skillyard_protos.v1.router_pb2 import Command
from skillyard_protos.v1.skill_pb2 import EFFECT_READ, KIND_COMPOSITE, Card, Skill


@dataclass(frozen=True)
class Catalog:
    about: GetReleaseResponse
    skills: Mapping[str, Skill]
    normalize: Normalizer
    caller: str = ""
    """As the server knows them. `about` leaves it out, so that callers can share one."""
    _subsets: dict[object, list[Skill]] = field(default_factory=dict, compare=False)

    @classmethod
    async def fetch(cls, backend: Backend, about: GetReleaseResponse, deadline: Deadline) -> Self:
        request = ListSkillsRequest(release=about.release)
        skills: dict[str, Skill] = {}
        while True:
            page = await backend.list_skills(request, deadline.left())
            skills |= {skill.id: skill for skill in page.skills}
            if not page.next_page_token:
                return cls(about, skills, Normalizer(about.synonyms))
            request.page_token = page.next_page_token

    @property
    def states_effects(self) -> bool:
        return any(skill.effect for skill in self.skills.values())

    def described(self, skill_id: str) -> Skill:
        """For telling of a call that ran, perhaps under a release that had other skills."""
        return self.skills.get(skill_id) or Skill(id=skill_id, card=Card(name=skill_id), bound=True)

    def where(self, test: Callable[[Skill, "Catalog"], bool]) -> list[Skill]:
        """Worked out once for a release, since every turn asks."""
        if test not in self._subsets:
            self._subsets[test] = [skill for skill in self.skills.values() if test(skill, self)]
        return self._subsets[test]

    def needs_approval(self, skill: Skill) -> bool:
        """Whether some of its calls do."""
        steps = (self.described(step) for step in skill.steps if skill.kind == KIND_COMPOSITE)
        return skill.HasField("approval") or any(map(self.needs_approval, steps))

    def is_repeatable(self, skill: Skill) -> bool:
        """Whether a second call changes nothing, starts no job and troubles no approver."""
        return skill.effect == EFFECT_READ and not (skill.job or self.needs_approval(skill))

    def may_run(self, command: Command) -> bool:
        return any(self.described(each).bound for each in (command.skill, *command.offers) if each)

    def skill(self, skill_id: str) -> Skill:
        if skill_id not in self.skills:
            raise NotFoundError(f"there is no skill {skill_id!r}")
        return self.skills[skill_id]
