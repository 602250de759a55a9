"""Says what came of a call. What it says of a result comes from the executor alone."""

import logging
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from skillyard.replies.pages import PAGE, Page, PagingSandbox
from skillyard.replies.summaries import is_an_empty_list, labels_of, shortened, summary
from skillyard.replies.wording import Wording
from skillyard_protos.templates import LimitError, budget
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_READ, KIND_PLAN, Replies, Skill
from skillyard_protos.values import enum_name, from_struct

log = logging.getLogger("skillyard")

MAX_REPLY_LENGTH = 100_000

Describe = Callable[[str], Skill]  # A skill, by its id.

_compiled = lru_cache(maxsize=1024)(PagingSandbox().template)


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
            *_result(other, arguments, from_struct(execution.result), words, page),
        ]
    else:
        lines = _result(skill, arguments, from_struct(execution.result), words, page)
        if any(step.response.fallback for step in execution.steps):
            lines += _steps(skill, execution, describe, words)
    if execution.incomplete:
        lines.append(words.say("incomplete"))
    if execution.replayed:
        lines[0] = words.say("replayed", call=call, reply=lines[0])
    return lines


def _steps(
    skill: Skill, execution: pb.ExecuteResponse, describe: Describe, words: Wording
) -> list[str]:
    started = [
        " ".join(
            outcome_of(step.skill, from_struct(step.arguments), step.response, describe, words)
        )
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


def _planned(execution: pb.ExecuteResponse, describe: Describe, words: Wording) -> list[str]:
    calls = (
        words.call(describe(step.skill), from_struct(step.arguments))
        for step in execution.suggestions
    )
    return [words.say("offer", number=number, skill=call) for number, call in enumerate(calls, 1)]


def _failure(skill: Skill, execution: pb.ExecuteResponse, words: Wording) -> str:
    if execution.fault in (pb.FAULT_UNSPECIFIED, pb.FAULT_REPORTED):
        return _replies(skill, words).failures.get(execution.failure) or execution.failure
    detail = execution.failure.removeprefix("not started: ")  # Each such phrase says so itself.
    return words.say(f"fault.{enum_name(pb.Fault, execution.fault)}", detail=detail)


def _replies(skill: Skill, words: Wording) -> Replies:
    return skill.replies.get(words.language) or Replies()


def _result(
    skill: Skill, arguments: dict[str, Any], result: dict[str, Any], words: Wording, page: Page
) -> list[str]:
    replies = _replies(skill, words)
    lists = [result.get(output.name) for output in skill.outputs if output.repeated]
    # A write that lists no warnings has not "found nothing".
    nothing = bool(lists) and None not in lists and not any(lists)
    answer = next((output for output in skill.outputs if output.rules.json_schema), None)
    nothing |= bool(answer and is_an_empty_list(result.get(answer.name)))
    empty = nothing and bool(replies.empty or skill.effect == EFFECT_READ)
    if source := replies.empty if empty else replies.done:
        spoken = {
            o.name: words.spoken(o, result[o.name]) for o in skill.outputs if o.name in result
        }
        try:
            if reply := _rendered(source, spoken, page):
                return [reply]
        except Exception as error:  # The call has run: a faulty template must not hide its result.
            secret = any(p.rules.sensitive for p in (*skill.inputs, *skill.outputs))
            cause = type(error).__name__ if secret else repr(error)
            log.warning("the reply template of %s failed: %.200s", skill.id, cause)
    if answer:
        text = [shortened(result["text"])] if "text" in result else []
        lines = text or summary(result.get(answer.name), labels_of(answer), words, page)
        phrase = "done" if skill.effect != EFFECT_READ else "found" if lines else "empty"
        call = words.call(skill, arguments)
        return (
            [words.say("empty", skill=call)] if empty else [words.say(phrase, skill=call), *lines]
        )
    values = words.values(skill.outputs, {name: page.of(value) for name, value in result.items()})
    if skill.effect != EFFECT_READ and len(result) < len(skill.outputs):
        # What came back may not show what was done, or that it was.
        done = words.say("done", skill=words.call(skill, arguments))
        return [done, words.say("returned", values=values)] if values else [done]
    only_lists = len(lists) == len(result)
    phrase = "empty" if empty and only_lists else "done_with" if values else "done"
    return [words.say(phrase, skill=words.name(skill), values=values)]


def _rendered(source: str, values: dict[str, Any], page: Page) -> str:
    template = _compiled(source)
    with budget(values):
        reply = template.render(values | {PAGE: page}).strip()
    if len(reply) > MAX_REPLY_LENGTH:
        raise LimitError(f"it writes more than {MAX_REPLY_LENGTH:,} characters")
    return reply.encode().decode()  # A template can write half a character, and no message can.
