"""Which outcome each way of ending deserves."""

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_READ, Skill
from skillyard_skills.bindings.handler import SkillError

_CHANGED_NOTHING = (pb.FAULT_REPORTED, pb.FAULT_UNREACHABLE)


class FaultError(Exception):
    """Raised by a binding that knows how its call went wrong."""

    def __init__(self, fault: pb.Fault.ValueType, failure: str) -> None:
        super().__init__(failure)
        self.fault = fault


class LateRefusalError(Exception):
    """Another system turned the call down, perhaps after it had acted on it."""


def refused(skill: Skill, status: str, said: str) -> SkillError:
    """Another system's refusal: its status where the card's `failures` word it, else its text."""
    worded = any(status in replies.failures for replies in skill.replies.values())
    return SkillError(status if worded else said)


def ended_by(skill: Skill, fault: pb.Fault.ValueType, failure: str) -> pb.ExecuteResponse:
    """A read that breaks off has failed. Anything else may have taken effect first."""
    harmless = skill.effect == EFFECT_READ or fault in _CHANGED_NOTHING
    return pb.ExecuteResponse(
        outcome=pb.OUTCOME_FAILED if harmless else pb.OUTCOME_UNKNOWN,
        fault=fault,
        failure=failure.encode(errors="backslashreplace").decode(),  # It may hold half a character.
        attempts=1,
    )


def not_started(fault: pb.Fault.ValueType, reason: str) -> pb.ExecuteResponse:
    return pb.ExecuteResponse(
        outcome=pb.OUTCOME_FAILED, fault=fault, failure=f"not started: {reason}"
    )
