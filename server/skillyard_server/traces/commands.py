"""What the store keeps of each command of a trace, for searches and reports."""

import zlib
from collections.abc import Iterator
from enum import StrEnum
from typing import Any

from skillyard.steps.gate import RUNNING
from skillyard.text.normalize import fold
from skillyard.text.sentence import corrected
from skillyard_protos.v1.executor_pb2 import Fault
from skillyard_protos.v1.router_pb2 import (
    REASON_AMENDED,
    REASON_PAGE,
    REASON_TOO_LATE,
    Command,
    Decision,
)
from skillyard_protos.v1.trace_pb2 import CommandSummary, Trace
from skillyard_protos.values import SHADOWED, enum_name, outcome_name

NOT_RUN = "not_run"
TAKEN = ("done", "needs_approval", "running", SHADOWED)
"""The outcomes of a call for which routing has done all that it can."""


class Kind(StrEnum):
    """Where a command stands in its dialogue."""

    SENTENCE = "sentence"  # The speaker has just asked for it.
    ANSWER = "answer"  # It goes on after a question.
    CORRECTION = "correction"  # It replaces the command before it.
    CALL = "call"  # It is no sentence's: a direct call, a call by name, a suggestion or a page.
    RETOLD = "retold"  # It tells of a call that another trace has.
    REDACTED = "redacted"  # Without its words, nothing tells an answer from a new sentence.
    DECIDED = "decided"  # Its turn was only to decide.


def summaries(trace: Trace) -> Iterator[CommandSummary]:
    for command in trace.response.commands:
        yield CommandSummary(
            said=command.said,
            confidence=command.confidence,
            arguments=command.arguments,
            **_searched(trace, command),
        )


def rows(trace: Trace) -> Iterator[dict[str, Any]]:
    """A turn that ended in an error has no command, and gets an empty one."""
    for number, command in enumerate(trace.response.commands or [Command()]):
        wording = f"{max(command.target_number, 1)} {command.said}".encode()
        kind = _kind(trace, command, is_first=not number)
        yield _searched(trace, command) | dict(
            number=number, kind=kind.value, wording=zlib.crc32(wording)
        )


def _searched(trace: Trace, command: Command) -> dict[str, Any]:
    answer = command.execution
    was_to_run = command.decision in RUNNING and not (trace.error or command.HasField("tracking"))
    unrun = trace.request.route_only or was_to_run
    return dict(
        skill=command.skill,
        decision="error" if trace.error else enum_name(Decision, command.decision),
        outcome=outcome_name(answer) if answer.outcome else NOT_RUN * unrun,
        fault=enum_name(Fault, answer.fault) if answer.fault else "",
    )


def _kind(trace: Trace, command: Command, *, is_first: bool) -> Kind:
    request, earlier = trace.request, trace.request.conversation
    if request.route_only:
        return Kind.DECIDED
    told_before = command.execution.replayed or command.reason == REASON_TOO_LATE
    if told_before or command.HasField("tracking"):
        return Kind.RETOLD
    by_name = trace.direct or request.HasField("arguments") or not command.said
    if by_name or command.depth or command.reason == REASON_PAGE:
        return Kind.CALL
    if trace.redacted:
        return Kind.REDACTED
    # After a result, another value is a new request (那2号呢), unless its words take the old back.
    text, asked = fold(request.text), earlier.pending.question
    takes_back = (asked or earlier.HasField("last")) and corrected(text) != text
    if is_first and (takes_back or (asked and command.reason == REASON_AMENDED)):
        return Kind.CORRECTION
    waiting = [earlier.pending.command, *earlier.pending.remaining]
    goes_on = any(each.said == command.said for each in waiting)
    return Kind.ANSWER if goes_on else Kind.SENTENCE
