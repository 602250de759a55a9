"""Asks the executor what became of commands, before a reply says that they did not run.

An answer can be lost and a conversation can be sent twice, so only its journal knows.
"""

import hashlib
from collections.abc import Sequence

from google.protobuf.struct_pb2 import Struct

from skillyard.errors import ConfirmationError, SkillyardError
from skillyard.steps.targets import ids_of
from skillyard.steps.turn import Turn
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.executor_pb2 import RevokeRequest, RevokeResponse, Step

NOT_PREVENTED = (pb.REASON_TOO_LATE, pb.REASON_NOT_WITHDRAWN)


async def withdraw(turn: Turn, commands: list[pb.Command], token: str = "") -> bool:
    """Make sure that the commands never start, and mark those for which that is not so.

    `token` is the first one's. False if they are another caller's.
    """
    shared = [command for command in commands if turn.is_shared(command)]
    if not shared or turn.request.route_only:
        return True
    try:
        told = await _revoke(turn, token, ended=[command.id for command in shared])
    except SkillyardError as error:
        for command in shared:
            command.ClearField("execution")
            _decline(command, pb.REASON_NOT_WITHDRAWN)
        return not isinstance(error, ConfirmationError)
    for command in shared:
        if command.id in told.started:
            _adopt_call(command, told.started[command.id])
    if told.spent and shared[0].id not in told.started:
        # It was spent under no command's id, so nothing can be said of the commands after it.
        _decline(shared[0], pb.REASON_TOO_LATE)
        del commands[1:]
    return True


async def reopen(
    turn: Turn, command: pb.Command, token: str, *, corrected: pb.Command | None = None
) -> bool:
    """Withdraw the command's tokens, and its present values if `corrected` is to replace it.

    False if that was too late or failed, or would keep a value that was replaced before.
    """
    if not (token or (corrected and command.id)) or turn.request.route_only:
        return True
    replaced, stale = list[str](), list[str]()
    if corrected:
        old, new = _values(command), _values(corrected)
        replaced = [_revision(command), *_value_ids(command.id, command.revision, old - new)]
        stale = _value_ids(command.id, command.revision - 1, old & new)
    try:
        told = await _revoke(turn, token, ended=replaced, kept=[*ids_of(command), *stale])
    except SkillyardError:
        return False
    return not (told.spent or told.started or set(stale) & set(told.withdrawn))


async def catch_up(turn: Turn, command: pb.Command) -> bool:
    """Whether another turn has started, corrected or withdrawn the command, which then says so."""
    if not turn.is_shared(command):
        return False
    stale = _value_ids(command.id, command.revision - 1, _values(command))
    told = await _revoke(turn, "", kept=[command.id, _revision(command), *stale])
    if command.id in told.started:
        _adopt_call(command, told.started[command.id])
    elif told.withdrawn:
        _decline(command, pb.REASON_CANCELLED)
    return bool(told.started or told.withdrawn)


async def _revoke(
    turn: Turn, token: str, *, ended: Sequence[str] = (), kept: Sequence[str] = ()
) -> RevokeResponse:
    request = RevokeRequest(
        confirmation_token=token,
        caller=turn.request.caller,
        command_ids=ended,
        open_command_ids=kept,
    )
    return await turn.backend.revoke(request, turn.deadline.left())


def may_have_run(command: pb.Command) -> bool:
    return command.HasField("execution") or command.reason in NOT_PREVENTED


def has_values(command: pb.Command, values: Struct) -> bool:
    own = command.arguments.fields
    return all(own.get(name) == value for name, value in values.fields.items())


def _revision(command: pb.Command) -> str:
    """An id that nothing runs under. It is withdrawn to record that these values were replaced."""
    return f"{command.id}#{command.revision}"


def _value_ids(command_id: str, revision: int, values: set[str]) -> list[str]:
    """The same for single values, since another correction of that revision may have kept them."""
    return [f"{command_id}#{revision}#{value}" for value in sorted(values) if revision >= 0]


def _values(command: pb.Command) -> set[str]:
    """A digest of each argument and each target."""
    targets = ((command.targets.field, choice.value) for choice in command.targets.choices)
    return {
        hashlib.sha256(name.encode() + value.SerializeToString(deterministic=True)).hexdigest()[:16]
        for name, value in (*command.arguments.fields.items(), *targets)
    }


def _adopt_call(command: pb.Command, ran: Step) -> None:
    """The command becomes the call that was made for it."""
    same = ran.skill == command.skill and has_values(command, ran.arguments)
    # A sensitive value is not told, so one that was just given may be another.
    untold = command.reason == pb.REASON_AMENDED and len(ran.arguments) < len(command.arguments)
    if untold or not same or command.decision == pb.DECISION_REJECT:
        _decline(command, pb.REASON_TOO_LATE)
    command.skill = ran.skill
    command.arguments.CopyFrom(ran.arguments)
    command.execution.CopyFrom(ran.response)
    command.execution.replayed = True


def _decline(command: pb.Command, reason: pb.Reason.ValueType) -> None:
    command.decision, command.reason = pb.DECISION_REJECT, reason
    command.declined_skills.extend(command.offers)
    command.ClearField("offers")
    command.ClearField("problems")
