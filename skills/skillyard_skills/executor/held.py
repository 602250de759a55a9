"""What is kept of a call that waits for approval, so that it can run as it was asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

from skillyard_skills.access.tokens import Identity
from skillyard_skills.executor.calls import CheckedCall


@dataclass(frozen=True)
class Held:
    asker: Identity
    skill: str
    arguments: Mapping[str, Any]
    present: Mapping[str, float]
    release: str
    trace_id: str
    language: str
    bound_to: Sequence[str]

    @classmethod
    def of(cls, call: CheckedCall) -> Self:
        origin, values = call.origin, (call.arguments, call.present)
        turn = origin.release_id, origin.trace_id, origin.language
        return cls(origin.identity, call.entry.skill.id, *values, *turn, [call.identity, call.flow])

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{**stored, "asker": Identity(**stored["asker"])})

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    def is_same(self, call: CheckedCall) -> bool:
        """Whether a call that is made from it now would still do what was asked for."""
        return [call.identity, call.flow] == list(self.bound_to)
