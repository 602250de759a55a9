"""Works out a value that is given as a change from the present one: 调低200.

A command keeps the change, and its value is worked out afresh whenever it is put up for
confirmation. The executor then checks the present value again before it writes.
"""

import asyncio
from collections.abc import Collection, Sequence
from copy import deepcopy

from skillyard.errors import SkillyardError
from skillyard.steps.turn import Turn
from skillyard.text.language import matches
from skillyard.text.sentence import masked
from skillyard_protos.present import UnreadError, arguments_for, changed, present_in
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1 import skill_pb2
from skillyard_protos.v1.executor_pb2 import ExecuteRequest
from skillyard_protos.v1.skill_pb2 import (
    PROBLEM_CODE_AMBIGUOUS,
    PROBLEM_CODE_INEXACT,
    PROBLEM_CODE_OUT_OF_RANGE,
    ArgumentProblem,
)
from skillyard_protos.values import EXACT_INTEGERS, from_struct, from_value, to_struct, to_value

_HINT = "This is a change from the present value. Ask for the new value itself."
_READ_SHARE = 0.5  # The rest of the turn's time is kept for its question.


async def work_out(turn: Turn, group: Sequence[pb.Command]) -> None:
    """Once nothing else is left to ask, gives each change its value, or the problem with it.

    `group` has one command for each target. Either all get their values, or none does.
    """
    first, skill = group[0], turn.catalog.skill(group[0].skill)
    either = {p.field for p in first.problems if p.code == PROBLEM_CODE_AMBIGUOUS}
    workable = [
        at
        for at, change in enumerate(first.changes)
        if skill.bound and change.field in skill.present and change.field not in either
        if change.WhichOneof("amount") and not change.answered
    ]
    for command in group:
        command.inferred = True
        for change in (command.changes[at] for at in workable):
            _reset(command, change)
            _set_problem(command, change.field, None)
    for at in workable if not first.problems else ():
        change = deepcopy(first.changes[at])
        problem = await _read_all(turn, group, change, skill)
        for command in group:
            command.changes[at].CopyFrom(change)
            _set_problem(command, change.field, problem)
    for command in group:
        fill_changed(command)


def fill_changed(command: pb.Command) -> None:
    """Gives the command the values that its changes come to, for its own target."""
    for change in command.changes if not command.problems else ():
        if (old := _present_of(command, change)) is not None:
            command.arguments.fields[change.field].number_value = changed(old, change)
            source = pb.Source(origin=pb.ORIGIN_CHANGE, spans=change.spans)
            command.sources[change.field].CopyFrom(source)
            command.call_confidence = command.confidence


def _present_of(command: pb.Command, change: pb.Change) -> float | None:
    return next(iter(change.present[max(command.target_number - 1, 0) :]), None)


def present_values(command: pb.Command) -> dict[str, float]:
    """Those that the command's arguments were worked out from."""
    return {c.field: old for c in command.changes if (old := _present_of(command, c)) is not None}


def without_changes(found: pb.ExtractArgumentsResponse) -> str:
    """`found.rest`, without the verbs of its changes."""
    return masked(found.rest, ((s.start, s.end) for c in found.changes for s in c.spans))


def amend_changes(
    command: pb.Command,
    earlier: pb.Command,
    found: pb.ExtractArgumentsResponse,
    names: Collection[str],
) -> None:
    """`command` is `earlier` with the arguments `names` taken from `found`.

    No value that was worked out is kept: it may be another machine's by now.
    """
    new = {change.field: change for change in found.changes}
    elsewhere = any(name in earlier.sources for name in names)
    command.ClearField("changes")
    command.changes.extend(new.values())
    for change in (deepcopy(change) for change in earlier.changes if change.field not in new):
        name = change.field
        asked = change.answered or any(problem.field == name for problem in earlier.problems)
        number = _number_in(found, change)
        bare = number is not None and not matches("new_value", found.rest)
        if name not in names:
            if elsewhere or not change.answered:
                _reset(command, change)
        elif change.HasField("to"):
            continue
        elif bare and (not asked or lacks_amount(change) or _is_repeated(change, found)):
            # After "what is the new value?" only the amount is in doubt, if one had been said.
            spans = found.sources.get(name, pb.Source()).spans
            change.words = " ".join(span.text for span in spans) or f"{number:.15g}"
            change.number = 0.0 if lacks_amount(change) else abs(number or 0.0)
            change.ClearField("amount")
            _reset(command, change, PROBLEM_CODE_AMBIGUOUS)
        elif bare or name not in found.arguments:
            _forget_reading(change)
            change.answered = True
        else:
            continue
        command.changes.append(change)
    command.inferred |= bool(earlier.changes or new)


def lacks_amount(change: pb.Change) -> bool:
    """As 调小一点 does."""
    return not (change.number or change.WhichOneof("amount"))


def _number_in(found: pb.ExtractArgumentsResponse, change: pb.Change) -> float | None:
    """One that is too small for a new value may still be the amount that was lacking."""
    if change.field in found.arguments:
        return found.arguments.fields[change.field].number_value
    unfit = (p for p in found.problems if p.code == PROBLEM_CODE_OUT_OF_RANGE)
    numbers = [p.actual.number_value for p in unfit if p.field == change.field]
    return numbers[0] if numbers and lacks_amount(change) else None


def _is_repeated(change: pb.Change, found: pb.ExtractArgumentsResponse) -> bool:
    """The same words may be another number: 9华氏度 is 5 as a change, and -12.8 as a value."""
    said = {span.text for span in found.sources[change.field].spans}
    number = abs(found.arguments.fields[change.field].number_value)
    same = number and number in (change.number, abs(change.by))
    return bool(same) or any(span.text in said for span in change.spans)


async def _read_all(
    turn: Turn, group: Sequence[pb.Command], change: pb.Change, skill: skill_pb2.Skill
) -> ArgumentProblem | None:
    """Fills in the change's present values. Returns what keeps it from having a new one."""
    parameter = next(p for p in skill.inputs if p.name == change.field)
    answers = await asyncio.gather(*(_read(turn, c, skill.present[change.field]) for c in group))
    for command, old in zip(group, answers, strict=True):
        change.target_number = command.target_number
        if isinstance(old, str):
            change.failure = old
        elif change.times and old < 0:  # A tenth more than -20 may be -18 or -22.
            change.ClearField("amount")
        elif not _fits(value := changed(old, change), parameter):
            change.present[:] = [old]
            return ArgumentProblem(code=PROBLEM_CODE_OUT_OF_RANGE, actual=to_value(value))
        else:
            change.present.append(old)
            continue
        change.ClearField("present")
        return _problem(change)
    change.target_number = 0
    return None


async def _read(turn: Turn, command: pb.Command, read: skill_pb2.PresentRead) -> float | str:
    """The present value, or why there is none."""
    skill = turn.catalog.described(read.skill)
    if skill.job or turn.catalog.needs_approval(skill):
        return f"{read.skill} does not answer at once"
    request = ExecuteRequest(
        skill=read.skill,
        arguments=to_struct(arguments_for(read, from_struct(command.arguments))),
        roles=turn.request.roles,
        caller=turn.request.caller,
        release=turn.catalog.about.release,
        trace_id=turn.request.trace_id,
    )
    try:
        answer = await turn.backend.execute(request, turn.deadline.left() * _READ_SHARE)
        return present_in(answer, read)
    except (SkillyardError, UnreadError) as error:
        return str(error)


def _fits(value: float, parameter: skill_pb2.Parameter) -> bool:
    rules = parameter.rules
    low = value < rules.minimum or (rules.exclusive_minimum and value == rules.minimum)
    high = value > rules.maximum or (rules.exclusive_maximum and value == rules.maximum)
    if (rules.HasField("minimum") and low) or (rules.HasField("maximum") and high):
        return False
    whole = value.is_integer() or parameter.type != skill_pb2.VALUE_TYPE_INTEGER
    listed = not rules.choices or value in (from_value(choice.value) for choice in rules.choices)
    return whole and listed and abs(value) < EXACT_INTEGERS


def _reset(
    command: pb.Command,
    change: pb.Change,
    code: skill_pb2.ProblemCode.ValueType = PROBLEM_CODE_INEXACT,
) -> None:
    """The change is as it was said: its argument has a problem, and no value."""
    _forget_reading(change)
    command.arguments.fields.pop(change.field, None)
    command.sources.pop(change.field, None)
    _set_problem(command, change.field, _problem(change, code))


def _forget_reading(change: pb.Change) -> None:
    change.ClearField("present")
    change.failure, change.target_number, change.answered = "", 0, False


def _problem(
    change: pb.Change, code: skill_pb2.ProblemCode.ValueType = PROBLEM_CODE_INEXACT
) -> ArgumentProblem:
    return ArgumentProblem(code=code, actual=to_value(change.words), hint=_HINT)


def _set_problem(command: pb.Command, field: str, problem: ArgumentProblem | None) -> None:
    others = [other for other in command.problems if other.field != field]
    command.ClearField("problems")
    command.problems.extend(others)
    if problem:
        problem.field = field
        command.problems.append(problem)
