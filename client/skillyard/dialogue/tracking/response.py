"""Puts an answer about approvals and jobs into commands, and keeps their ids for the next turn."""

from collections.abc import Sequence
from copy import deepcopy

from skillyard.dialogue.tracking.answers import Told
from skillyard.replies.outcomes import OPEN, tracking_id
from skillyard.steps.gate import SETTLED
from skillyard.steps.turn import Turn
from skillyard_protos.v1 import router_pb2 as pb

_DECISIONS = {
    pb.QUESTION_CONFIRMATION: pb.DECISION_CONFIRM,
    pb.QUESTION_CHOICE: pb.DECISION_CLARIFY,
}


def commands_of(told: Told, turn: Turn) -> list[pb.Command]:
    """One for each call that it tells of in full, or else one with no skill."""
    acted = pb.DECISION_REJECT if told.declined or not told.calls else pb.DECISION_EXECUTE
    said = pb.Command(
        text=turn.catalog.normalize(turn.request.text),
        said=turn.request.text,
        decision=_DECISIONS.get(told.question, acted),
        reason=pb.REASON_TRACKING,
        tracking=told.tracking,
    )
    commands = [
        pb.Command(
            skill=call.step.skill,
            arguments=call.step.arguments,
            execution=None if told.question else call.step.response,
        )
        for call in told.calls
    ]
    if told.again:
        said.decision = pb.DECISION_EXECUTE
        commands.append(pb.Command(skill=told.again.skill, execution=told.again.response))
    for command in commands:
        command.MergeFrom(said)
    return commands or [said]


def question_of(told: Told, turn: Turn) -> pb.Pending | None:
    """Nothing runs under its id, which is withdrawn to record that the question is closed."""
    if not told.question:
        return None
    skill = told.calls[0].step.skill if told.calls else ""
    asked = pb.Command(id=f"{turn.seed}.tracking", skill=skill, tracking=told.tracking)
    return pb.Pending(question=told.question, command=asked)


def tracked_after_answer(told: Told, earlier: pb.Tracked) -> pb.Tracked:
    ids = dict.fromkeys([*told.tracking.ids, *(call.id for call in told.calls)])
    listed = told.listed or earlier.listed
    return pb.Tracked(
        started=earlier.started, told=ids, listed=listed, page=told.page, latest=earlier.latest
    )


def tracked_after(commands: Sequence[pb.Command], earlier: pb.Tracked) -> pb.Tracked:
    """Of a turn that was the pack's. Words that asked for nothing only let the moment pass."""
    if not any(c.decision in SETTLED or c.HasField("execution") for c in commands):
        later = deepcopy(earlier)
        later.just_started = False
        return later
    ran = [command.execution for command in commands if command.HasField("execution")]
    started = [tracking_id(each) for each in ran if each.outcome in OPEN]
    return pb.Tracked(
        started=started,
        told=started,
        listed=earlier.listed,
        latest=started or earlier.latest,
        just_started=bool(ran) and ran[-1].outcome in OPEN,
    )
