"""Words for a call that no sentence of this turn made: an agent's, an approved one, or a job."""

from collections.abc import Mapping

from skillyard.replies.names import in_language
from skillyard.replies.outcomes import outcome_of
from skillyard.replies.parts import parts_of
from skillyard.replies.wording import Wording
from skillyard.text.language import language_of
from skillyard_protos.v1.executor_pb2 import FAULT_CANCELLED, OUTCOME_FAILED, ExecuteResponse, Step
from skillyard_protos.v1.router_pb2 import (
    DECISION_EXECUTE,
    REASON_CHOSEN,
    Command,
    HandleResponse,
)
from skillyard_protos.v1.skill_pb2 import Card, Skill
from skillyard_protos.values import from_struct


def is_cancelled(answer: ExecuteResponse) -> bool:
    """With nothing changed. One that had begun to write is partial or unknown."""
    return answer.outcome == OUTCOME_FAILED and answer.fault == FAULT_CANCELLED


def told(call: Step, skills: Mapping[str, Skill], language: str = "") -> HandleResponse:
    """By default in the language of its card. Its skill may have gone from `skills` since."""

    def describe(skill: str) -> Skill:
        return skills.get(skill) or Skill(id=skill, card=Card(name=skill))

    language, answer = language or language_of(describe(call.skill).card.name), call.response
    words = Wording(language, in_language(answer.names, language))
    lines = outcome_of(call.skill, from_struct(call.arguments), answer, describe, words)
    command = Command(skill=call.skill, arguments=call.arguments, execution=answer, confidence=1)
    command.decision, command.reason = DECISION_EXECUTE, REASON_CHOSEN
    return HandleResponse(commands=[command], reply="\n".join(lines), parts=parts_of(lines))
