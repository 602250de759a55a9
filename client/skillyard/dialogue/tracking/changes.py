"""Approves, refuses, withdraws and cancels, and says only what the executor then tells."""

from skillyard.dialogue.tracking.calls import Call, call_of, fetched
from skillyard.dialogue.tracking.lines import standing
from skillyard.dialogue.tracking.requests import APPROVE, CANCEL
from skillyard.errors import ConflictError, InvalidRequestError, SkillyardError, TemporaryError
from skillyard.replies.parts import one_line
from skillyard.replies.wording import Wording
from skillyard.steps.turn import Turn
from skillyard_protos.v1 import approval_pb2, job_pb2
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.executor_pb2 import FAULT_CANCELLED
from skillyard_protos.values import enum_name


def obstacle_to(kind: pb.TrackingKind.ValueType, call: Call) -> str:
    """The phrase that says why it cannot be done; empty if it can."""
    if kind == CANCEL:
        if not call.is_own:
            return "tracking.not_yours"
        stopped = call.step.response.fault == FAULT_CANCELLED
        return "" if call.is_open else "tracking.already" if stopped else "tracking.ended"
    if not call.approval:
        return "tracking.no_approval"
    if not call.waits:
        return "tracking.already"
    if call.is_own:
        return "tracking.own"
    return "" if call.approval.may_approve else "tracking.may_not"


async def change(
    turn: Turn, asked: pb.Tracking, call: Call, words: Wording, *, confirmed: bool
) -> tuple[Call | None, list[str]]:
    """The call as it then stands, if that is known, and what to say."""
    describe, verb = turn.catalog.described, verb_of(asked.kind, call, words)
    if phrase := obstacle_to(asked.kind, call):
        call.step.response.replayed = True
        return call, [words.say(phrase, id=call.id, verb=verb), *standing(call, describe, words)]
    if call.is_writing and not confirmed:
        call.step.response.replayed = True
        return call, [words.say("tracking.not_undone"), *standing(call, describe, words)]
    try:
        try:
            after = await _send(turn, asked, call)
        except ConflictError:
            # Someone was first. What they approved may be a job that can still be stopped.
            if not (now := await fetched(turn, call.id)) or now.waits:
                raise
            return await change(turn, asked, now, words, confirmed=False)
    # It is not raised: other calls may have been changed, and their caller must hear so.
    except SkillyardError as error:
        # Under a request_id this is also the answer of any other attempt, which may get through.
        alone = isinstance(error, TemporaryError) and not turn.request.request_id
        phrase = "failed" if alone or isinstance(error, InvalidRequestError) else "unsure"
        why = one_line(str(error))
        return None, [words.say(f"tracking.{phrase}", id=call.id, verb=verb, why=why)]
    lines = standing(after, describe, words)
    if asked.kind == APPROVE and after.step.response.replayed:
        lines.insert(0, words.say("tracking.already", id=call.id))
    elif asked.kind == CANCEL and obstacle_to(CANCEL, after) == "tracking.ended":
        lines.insert(0, words.say("tracking.ended", id=call.id))
    after.step.response.replayed |= asked.kind != APPROVE
    return after, lines


def verb_of(kind: pb.TrackingKind.ValueType, call: Call | None, words: Wording) -> str:
    withdraws = kind == CANCEL and call and call.waits
    return words.say(f"verb.{'withdraw' if withdraws else enum_name(pb.TrackingKind, kind)}")


async def _send(turn: Turn, asked: pb.Tracking, call: Call) -> Call:
    backend, caller, left = turn.backend, turn.request.caller, turn.deadline.left()
    left -= min(left / 10, 1.0)  # Kept back, to have the answer remembered.
    if not call.waits:
        stop = job_pb2.CancelJobRequest(id=call.step.response.job_id or call.id, caller=caller)
        return call_of(turn, (await backend.cancel_job(stop, left)).job)
    roles, reason = turn.request.roles, asked.reason
    if asked.kind == APPROVE:
        yes = approval_pb2.ApproveRequest(id=call.id, caller=caller, roles=roles, reason=reason)
        return call_of(turn, (await backend.approve(yes, left)).approval)
    no = approval_pb2.RefuseRequest(id=call.id, caller=caller, roles=roles, reason=reason)
    return call_of(turn, (await backend.refuse(no, left)).approval)
