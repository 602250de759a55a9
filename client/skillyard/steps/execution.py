"""Step 5: runs decided commands in order, and stops at the first that does not get done."""

import logging
from collections.abc import MutableSequence, Sequence
from copy import deepcopy

from skillyard.errors import AnswerLostError, ConfirmationError, InvalidRequestError, SkillyardError
from skillyard.replies.names import add_names, in_language
from skillyard.replies.outcomes import OPEN
from skillyard.steps import passing
from skillyard.steps.changes import present_values, work_out
from skillyard.steps.gate import (
    ACTING,
    RUNNING,
    SETTLED,
    decline_if_not_allowed,
    not_allowed,
    settle,
)
from skillyard.steps.meta import is_meta
from skillyard.steps.stages import Stopwatch
from skillyard.steps.targets import folded, grouped
from skillyard.steps.turn import Turn
from skillyard.steps.withdrawal import catch_up, may_have_run, withdraw
from skillyard_protos.v1 import executor_pb2
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.executor_pb2 import (
    FAULT_ANSWER_LOST,
    FAULT_REMOVED,
    OUTCOME_DONE,
    OUTCOME_FAILED,
    OUTCOME_UNKNOWN,
)
from skillyard_protos.v1.skill_pb2 import PROBLEM_CODE_UNKNOWN_CHOICE
from skillyard_protos.values import outcome_name

log = logging.getLogger("skillyard")

MAX_CHAIN = 3
_CLOSING_SECONDS = 1.0
_NOT_DONE = (OUTCOME_FAILED, *OPEN)


def identify(turn: Turn, commands: Sequence[pb.Command]) -> None:
    for number, command in enumerate(commands):
        if not command.id and turn.catalog.may_run(command):
            command.id = f"{turn.seed}.{number}"


async def run(
    turn: Turn,
    commands: MutableSequence[pb.Command],
    tokens: Sequence[str] = (),
    *,
    late: bool = False,
    result: pb.LastResult | None = None,
) -> pb.Pending | None:
    """Fill in each command's `execution`, and return what has to be asked next, if anything.

    `tokens` confirm the first commands, one each. A turn that repeats an earlier one reports what
    has run, and unless it is `late`, goes on with what has not. `result` is the last one.
    """
    resuming = undone = False
    for index, command in enumerate(commands):
        if command.decision in ACTING and is_meta(turn.catalog.skill(command.skill)):
            continue
        stopped, token = commands[index:], tokens[index] if index < len(tokens) else ""
        if command.target_number <= 1 and passing.may_take(turn, command):
            last_result = passing.result_after(commands[:index], result, turn)
            for each in grouped(stopped)[0]:
                passing.fill(turn, each, last_result)
        try:
            if _is_ready(turn, command, token):
                await _execute(turn, command, token)
                resuming = not late
                if command.execution.running:
                    return None  # The turn that sent it goes on with the rest.
                repeats = token and not index and command.execution.replayed
                if repeats and not await _is_known(turn, commands):
                    return None
            elif not await catch_up(turn, command) and (pending := await _ask(turn, stopped)):
                return pending
            stopped = stopped[command.HasField("execution") :]
        except SkillyardError as error:
            if not any(earlier.HasField("execution") for earlier in commands[:index]):
                raise
            # Raising now would hide the commands that did run.
            if not (token and isinstance(error, ConfirmationError)):
                command.execution.outcome, command.execution.failure = OUTCOME_FAILED, str(error)
            await withdraw(turn, list(stopped))
            return None
        # A target that fails, waits or runs on stops later commands, and no other target.
        undone |= command.execution.outcome in _NOT_DONE and not turn.goes_on_after(command)
        held = undone and not (stopped and stopped[0].target_number > 1)
        if held or not _is_certain(command) or (command.execution.replayed and not resuming):
            await _withdraw_after(turn, command, stopped)
            return None
    last = commands[-1]
    return None if last.execution.replayed or last.target_number else _suggestion(turn, last)


async def _withdraw_after(turn: Turn, command: pb.Command, rest: Sequence[pb.Command]) -> None:
    """A target whose request was lost leaves its id free, and an edited list may have put one of
    the `rest` in that place. So the id is withdrawn with theirs."""
    lost = command.execution.fault == FAULT_ANSWER_LOST and not command.execution.replayed
    place = [deepcopy(command)] if lost and rest and rest[0].target_number > 1 else []
    await withdraw(turn, [*place, *rest])
    if place and place[0].arguments != command.arguments:
        command.CopyFrom(place[0])


def _is_certain(command: pb.Command) -> bool:
    outcome, lost = command.execution.outcome, command.execution.fault == FAULT_ANSWER_LOST
    known = outcome == OUTCOME_DONE or (outcome in _NOT_DONE and not lost)
    return known and command.decision != pb.DECISION_REJECT


async def _is_known(turn: Turn, commands: MutableSequence[pb.Command]) -> bool:
    """If the token was spent under no command's id, nothing can be said of later commands."""
    if len(commands) == 1 or await catch_up(turn, commands[0]):
        return True
    del commands[1:]
    return False


def _is_ready(turn: Turn, command: pb.Command, token: str) -> bool:
    allowed = command.decision in (ACTING if token else RUNNING)
    return allowed and turn.catalog.skill(command.skill).bound


async def _ask(turn: Turn, commands: Sequence[pb.Command]) -> pb.Pending | None:
    if commands[0].target_number > 1:
        return None  # Targets are asked about together, and the first has been sent.
    groups = grouped(commands)
    if commands[0].changes and commands[0].decision in SETTLED:
        await work_out(turn, groups[0])
        for each in groups[0]:
            settle(each, turn.catalog, pb.REASON_AMENDED if each.revision else pb.REASON_INFERRED)
    command, *remaining = map(folded, groups)
    if command.decision == pb.DECISION_CONFIRM and turn.catalog.skill(command.skill).bound:
        prepared = []
        for each in groups[0]:
            try:
                prepared.append(await _prepare(turn, each))
            except InvalidRequestError as error:
                if await _is_turned_away(turn, each, error):
                    return None
                raise
        first, *more = prepared
        # If one target would run at once, the question must not say that it waits.
        held = prepared if all(each.approver_roles for each in prepared) else []
        add_names(groups[0], turn.catalog.skills, in_language(first.names, turn.language))
        return pb.Pending(
            question=pb.QUESTION_CONFIRMATION,
            command=command,
            remaining=remaining,
            confirmation_token=first.confirmation_token,
            expire_time=first.expire_time,
            more_tokens=[each.confirmation_token for each in more],
            approver_roles=sorted({role for each in held for role in each.approver_roles}),
        )
    if command.offers:
        return pb.Pending(question=pb.QUESTION_CHOICE, command=command, remaining=remaining)
    # Words that no argument can hold (10分钟后) are mended only by saying the command again.
    skill = turn.catalog.described(command.skill)
    answerable = all(p.field and not passing.is_unanswerable(p, skill) for p in command.problems)
    if command.decision == pb.DECISION_ASK_ARGUMENT and answerable:
        return pb.Pending(question=pb.QUESTION_ARGUMENT, command=command, remaining=remaining)
    return None


async def _prepare(turn: Turn, command: pb.Command) -> executor_pb2.PrepareResponse:
    request = executor_pb2.PrepareRequest(
        skill=command.skill,
        arguments=command.arguments,
        roles=turn.request.roles,
        caller=turn.request.caller,
        release=turn.catalog.about.release,
        command_id=command.id,
        present=present_values(command),
    )
    return await turn.backend.prepare(request, turn.deadline.left())


def _suggestion(turn: Turn, done: pb.Command) -> pb.Pending | None:
    commands: list[pb.Command] = []
    for suggestion in done.execution.suggestions if done.depth < MAX_CHAIN else ():
        name = turn.catalog.skill(suggestion.skill).card.name
        command = pb.Command(
            id=f"{turn.seed}.suggested.{len(commands)}",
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


async def _execute(turn: Turn, command: pb.Command, token: str) -> None:
    if command.decision == pb.DECISION_EXECUTE_LOGGED:
        secret = any(p.rules.sensitive for p in turn.catalog.skill(command.skill).inputs)
        text = "[redacted]" if secret else command.text
        log.info("running %s at confidence %.2f: %r", command.skill, command.confidence, text)
    watch = Stopwatch()
    try:
        command.execution.CopyFrom(await _send(turn, command, token))
    except InvalidRequestError as error:
        if await _is_turned_away(turn, command, error):
            return
        # What is refused now, after hours or under another release, may have run before.
        if (token and isinstance(error, ConfirmationError)) or not await catch_up(turn, command):
            raise
        return
    watch.lap("execute", outcome_name(command.execution))
    command.stages.extend(watch.take())


async def _is_turned_away(turn: Turn, command: pb.Command, error: InvalidRequestError) -> bool:
    """Whether a value is not the caller's own, or a thing has left its table since it was named.

    The command then ends for good.
    """
    removed = any(problem.code == PROBLEM_CODE_UNKNOWN_CHOICE for problem in error.problems)
    barred, stated = not_allowed(error.problems), turn.request.HasField("arguments")
    if not (barred or (removed and not stated)):
        return False
    await withdraw(turn, [command])
    if may_have_run(command):
        return True
    if barred:
        command.problems.extend(barred)
        decline_if_not_allowed(command)
    else:
        command.execution.outcome, command.execution.fault = OUTCOME_FAILED, FAULT_REMOVED
        command.execution.failure = str(error)
    return True


async def _send(turn: Turn, command: pb.Command, token: str) -> executor_pb2.ExecuteResponse:
    reads = turn.catalog.is_repeatable(turn.catalog.skill(command.skill))
    shared = turn.is_shared(command)
    request = executor_pb2.ExecuteRequest(
        skill=command.skill,
        arguments=command.arguments,
        roles=turn.request.roles,
        caller=turn.request.caller,
        confirmation_token=token,
        release=turn.catalog.about.release,
        trace_id=turn.request.trace_id,
        command_id=command.id if shared or not reads else "",
        present=present_values(command),
        shadow=turn.catalog.about.shadow,
        language=turn.language,
    )
    # Time is kept back to withdraw the commands after it, and to have the answer remembered.
    left = turn.deadline.left()
    try:
        return await turn.backend.execute(request, left - shared * min(left / 10, _CLOSING_SECONDS))
    except AnswerLostError as error:
        return executor_pb2.ExecuteResponse(
            outcome=OUTCOME_FAILED if reads else OUTCOME_UNKNOWN,
            fault=FAULT_ANSWER_LOST,
            failure=str(error),
        )
