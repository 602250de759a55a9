"""Step 5: runs decided commands in order, and stops at the first that does not get done."""

import contextlib
import logging
from collections.abc import Sequence

from skillyard.errors import AnswerLostError, SkillyardError
from skillyard.gate import ACTING, settle
from skillyard.meta import is_meta
from skillyard.stages import Stopwatch, word
from skillyard.turn import Turn
from skillyard_protos.v1 import executor_pb2
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.executor_pb2 import OUTCOME_DONE, OUTCOME_FAILED, OUTCOME_UNKNOWN
from skillyard_protos.v1.skill_pb2 import EFFECT_READ

log = logging.getLogger("skillyard")

MAX_CHAIN = 3


async def run(turn: Turn, commands: Sequence[pb.Command], token: str = "") -> pb.Pending | None:
    """Fill in each command's `execution`, and return what has to be asked next, if anything.

    `token` confirms the first command.
    """
    for index, command in enumerate(commands):
        if command.decision not in ACTING:
            return _question(command, commands[index + 1 :])
        if is_meta(skill := turn.catalog.skill(command.skill)):
            continue
        if not skill.bound:
            return None
        watch = Stopwatch()
        try:
            if command.decision == pb.DECISION_CONFIRM and not token:
                return await _confirmation(turn, command, commands[index + 1 :])
            command.execution.CopyFrom(await _execute(turn, command, token))
        except SkillyardError as error:
            if index == 0:
                raise
            # Raising now would hide the commands that did run.
            command.execution.outcome, command.execution.failure = OUTCOME_FAILED, str(error)
        watch.lap("execute", word(executor_pb2.Outcome, command.execution.outcome))
        command.stages.extend(watch.take())
        if command.execution.outcome != OUTCOME_DONE or command.execution.replayed:
            return None
        token = ""
    return _suggestion(turn, commands[-1])


async def revoke(turn: Turn, token: str) -> bool:
    """False if the token's call has run. One that cannot be withdrawn now lapses by itself."""
    if token and not turn.request.route_only:
        with contextlib.suppress(SkillyardError):
            request = executor_pb2.RevokeRequest(confirmation_token=token)
            return not (await turn.backend.revoke(request, turn.deadline.left())).spent
    return True


def _question(command: pb.Command, remaining: Sequence[pb.Command]) -> pb.Pending | None:
    if command.offers:
        return pb.Pending(question=pb.QUESTION_CHOICE, command=command, remaining=remaining)
    # Words that no argument can hold (10分钟后) are mended only by saying the command again.
    if command.decision == pb.DECISION_ASK_ARGUMENT and all(p.field for p in command.problems):
        return pb.Pending(question=pb.QUESTION_ARGUMENT, command=command, remaining=remaining)
    return None


async def _confirmation(
    turn: Turn, command: pb.Command, remaining: Sequence[pb.Command]
) -> pb.Pending:
    request = executor_pb2.PrepareRequest(
        skill=command.skill,
        arguments=command.arguments,
        roles=turn.request.roles,
        caller=turn.request.caller,
        release=turn.catalog.about.release,
    )
    issued = await turn.backend.prepare(request, turn.deadline.left())
    return pb.Pending(
        question=pb.QUESTION_CONFIRMATION,
        command=command,
        remaining=remaining,
        confirmation_token=issued.confirmation_token,
        expire_time=issued.expire_time,
    )


def _suggestion(turn: Turn, done: pb.Command) -> pb.Pending | None:
    commands = []
    for suggestion in done.execution.suggestions if done.depth < MAX_CHAIN else ():
        name = turn.catalog.skill(suggestion.skill).card.name
        command = pb.Command(
            text=name,
            said=name,
            skill=suggestion.skill,
            confidence=1.0,
            call_confidence=1.0,
            arguments=suggestion.arguments,
            sources={n: pb.Source(origin=pb.ORIGIN_SUGGESTED) for n in suggestion.arguments},
            inferred=True,
            depth=done.depth + 1,
        )
        settle(command, turn.catalog, pb.REASON_SUGGESTED)
        commands.append(command)
    if not commands:
        return None
    return pb.Pending(question=pb.QUESTION_SUGGESTION, command=commands[0], remaining=commands[1:])


async def _execute(turn: Turn, command: pb.Command, token: str) -> executor_pb2.ExecuteResponse:
    if command.decision == pb.DECISION_EXECUTE_LOGGED:
        secret = any(p.rules.sensitive for p in turn.catalog.skill(command.skill).inputs)
        text = "[redacted]" if secret else command.text
        log.info("running %s at confidence %.2f: %r", command.skill, command.confidence, text)
    request = executor_pb2.ExecuteRequest(
        skill=command.skill,
        arguments=command.arguments,
        roles=turn.request.roles,
        caller=turn.request.caller,
        confirmation_token=token,
        release=turn.catalog.about.release,
        trace_id=turn.request.trace_id,
    )
    try:
        return await turn.backend.execute(request, turn.deadline.left())
    except AnswerLostError as error:
        harmless = turn.catalog.skill(command.skill).effect == EFFECT_READ
        return executor_pb2.ExecuteResponse(
            outcome=OUTCOME_FAILED if harmless else OUTCOME_UNKNOWN,
            fault=executor_pb2.FAULT_ANSWER_LOST,
            failure=str(error),
        )
