"""Says what came of a call. What it says of a result comes from the executor alone."""

from collections.abc import Callable
from typing import Any

from skillyard.replies.pages import Page
from skillyard.replies.parts import Drawn, one_line
from skillyard.replies.results import replies_of, result_lines
from skillyard.replies.wording import Wording
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.skill_pb2 import KIND_PLAN, Skill
from skillyard_protos.values import enum_name, from_struct

OPEN = (pb.OUTCOME_NEEDS_APPROVAL, pb.OUTCOME_RUNNING)
"""The outcomes of a call that has yet to end."""
_ENDED = (pb.FAULT_REFUSED, pb.FAULT_EXPIRED, pb.FAULT_CANCELLED)
_INTERRUPTED = "the executor ended before"  # The executor's own words.

Describe = Callable[[str], Skill]  # A skill, by its id.


def outcome_of(
    skill_id: str,
    arguments: dict[str, Any],
    execution: pb.ExecuteResponse,
    describe: Describe,
    words: Wording,
    page: Page | None = None,
) -> list[str]:
    """Long lists are shown whole, unless a `page` is given."""
    skill, page = describe(skill_id), page or Page(0)
    call, failure = words.call(skill, arguments), _failure(skill, execution, words)
    if execution.shadowed:
        steps = words.say("then").join(words.name(describe(step)) for step in skill.steps)
        whole = words.say("flow", call=call, steps=steps) if steps else call
        lines = [words.say("shadowed", call=whole)]
    elif execution.outcome in OPEN:
        roles = words.say("or").join(execution.approver_roles)
        phrase = enum_name(pb.Outcome, execution.outcome)
        lines = [words.say(phrase, call=call, roles=roles, id=tracking_id(execution))]
    elif execution.outcome == pb.OUTCOME_FAILED and execution.fault in _ENDED:
        lines = [_ended(call, execution, words)]
    elif execution.outcome != pb.OUTCOME_DONE and execution.steps:
        lines = [words.say("flow_stopped", call=call), *_steps(skill, execution, describe, words)]
    elif execution.outcome != pb.OUTCOME_DONE:
        lines = [words.say(enum_name(pb.Outcome, execution.outcome), call=call, failure=failure)]
    elif skill.kind == KIND_PLAN:
        lines = [words.say("plan", call=call), *_planned(execution, describe, words)]
    elif execution.fallback:
        other = describe(execution.fallback)
        lines = [
            words.say("fallback", call=call, failure=failure, skill=words.name(other)),
            *result_lines(other, arguments, execution, words, page),
        ]
    else:
        lines = result_lines(skill, arguments, execution, words, page)
        if any(step.response.fallback for step in execution.steps):
            lines += _steps(skill, execution, describe, words)
        if execution.failure:
            lines.append(words.say("file_lost", failure=failure))
    if execution.incomplete:
        lines.append(words.say("incomplete"))
    if execution.replayed:
        phrase = "replayed_now" if tracking_id(execution) else "replayed"
        lines[0] = words.say(phrase, call=call, reply=lines[0])
    return lines


def with_page_number(lines: list[str], page: Page, words: Wording) -> list[str]:
    if not page.total:
        return lines
    figures = {"total": page.total, "number": page.number, "count": page.count}
    if page.whole > page.total:
        more = words.say("next_page") * (page.number < page.count)
        return [*lines, words.say("page_of_first", whole=page.whole, **figures) + more]
    if page.asked > page.count:
        return [words.say("past_the_end", **figures)]
    return [*lines, words.say("page" if page.number < page.count else "last_page", **figures)]


def tracking_id(execution: pb.ExecuteResponse) -> str:
    """That of the call's job or, until it has one, of its approval."""
    return execution.job_id or execution.approval_id


def _ended(call: str, execution: pb.ExecuteResponse, words: Wording) -> str:
    withdrawn = execution.fault == pb.FAULT_CANCELLED and not execution.job_id
    how = "withdrawn" if withdrawn else enum_name(pb.Fault, execution.fault)
    line = words.say(f"ended.{how}", call=call, id=tracking_id(execution))
    reason = one_line(execution.failure) if execution.fault == pb.FAULT_REFUSED else ""
    return words.say("with_reason", reply=line, reason=reason) if reason else line


def _steps(
    skill: Skill, execution: pb.ExecuteResponse, describe: Describe, words: Wording
) -> list[str]:
    started = [
        _joined(outcome_of(step.skill, from_struct(step.arguments), step.response, describe, words))
        for step in execution.steps
    ]
    left = [
        words.say("not_run", text=words.name(describe(step)))
        for step in skill.steps[len(started) :]
    ]
    lines = [words.say("offer", number=n, skill=line) for n, line in enumerate(started + left, 1)]
    # The flow itself can fail between steps, or after the last.
    between = all(step.response.outcome == pb.OUTCOME_DONE for step in execution.steps)
    if between and execution.outcome != pb.OUTCOME_DONE:
        lines.append(_failure(skill, execution, words))
    return lines


def _joined(lines: list[str]) -> str:
    return ("\n" if any(isinstance(line, Drawn) for line in lines) else " ").join(lines)


def _planned(execution: pb.ExecuteResponse, describe: Describe, words: Wording) -> list[str]:
    calls = (
        words.call(describe(step.skill), from_struct(step.arguments))
        for step in execution.suggestions
    )
    return [words.say("offer", number=number, skill=call) for number, call in enumerate(calls, 1)]


def _failure(skill: Skill, execution: pb.ExecuteResponse, words: Wording) -> str:
    if execution.fault in (pb.FAULT_UNSPECIFIED, pb.FAULT_REPORTED):
        return replies_of(skill, words).failures.get(execution.failure) or execution.failure
    if execution.fault == pb.FAULT_ANSWER_LOST and execution.failure.startswith(_INTERRUPTED):
        return words.say("fault.interrupted")
    detail = execution.failure.removeprefix("not started: ")  # Each such phrase says so itself.
    return words.say(f"fault.{enum_name(pb.Fault, execution.fault)}", detail=detail)
