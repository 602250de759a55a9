"""Reads feedback out of a turn: a choice, an answer, a correction, a cancellation or a failure."""

import contextlib
import json
from collections.abc import Iterator
from datetime import UTC, tzinfo

from skillyard.errors import InvalidRequestError
from skillyard.steps.gate import ACTING, SETTLED
from skillyard.text.language import matches
from skillyard.text.normalize import fold
from skillyard.text.sentence import corrected
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.executor_pb2 import (
    FAULT_CANCELLED,
    FAULT_EXPIRED,
    FAULT_REFUSED,
    OUTCOME_DONE,
    OUTCOME_NEEDS_APPROVAL,
    OUTCOME_RUNNING,
    OUTCOME_UNSPECIFIED,
    ExecuteResponse,
)
from skillyard_protos.v1.feedback_pb2 import Feedback
from skillyard_protos.v1.trace_pb2 import Trace
from skillyard_protos.values import from_struct
from skillyard_server.feedback.arguments import settled
from skillyard_server.labels.messages import struct_of
from skillyard_server.labels.now import speakers_now
from skillyard_server.traces.redaction import REDACTED
from skillyard_skills.pack import Pack

BY_THE_RANKING = (pb.REASON_CONFIDENCE, pb.REASON_TIE)
A_GUESS = 0.4
"""Below this confidence, a first candidate says nothing of what a sentence asks for."""

_NO_FAILURE = (OUTCOME_UNSPECIFIED, OUTCOME_DONE, OUTCOME_NEEDS_APPROVAL, OUTCOME_RUNNING)
_WITH_ARGUMENTS = ("answer", "value", "correction")
_DECIDED_BY_PEOPLE = (FAULT_REFUSED, FAULT_EXPIRED, FAULT_CANCELLED)


def row_for(
    trace: Trace, kind: str, about: pb.Command, skill: str | None, note: str = ""
) -> Feedback:
    first = next((candidate.skill for candidate in about.candidates), "")
    return Feedback(
        kind=kind,
        text=about.said,
        skill=skill,
        predicted=about.skill or first,
        confidence=about.confidence,
        caller=trace.request.caller,
        trace_id=trace.id,
        release=trace.release,
        note=note,
    )


def implicit_feedback(trace: Trace, pack: Pack, zone: tzinfo | None) -> Iterator[Feedback]:
    for row in _rows(trace, pack):
        row.now = said_at(trace, zone)
        yield row


def _rows(trace: Trace, pack: Pack) -> Iterator[Feedback]:
    # A call by name has no sentence, so nothing was routed.
    if trace.redacted or not trace.response.commands or trace.request.HasField("arguments"):
        return
    if (reaction := _reaction(trace)) and reaction.text not in ("", REDACTED):
        # One target's arguments are not those of its sentence.
        single = not (_before(trace).targets.field or trace.response.commands[0].target_number)
        if reaction.kind in _WITH_ARGUMENTS and reaction.skill in pack.entries and single:
            skill = pack.entries[reaction.skill].skill
            arguments = settled(_before(trace), trace.response.commands[0], skill)
            reaction.MergeFrom(Feedback(arguments=struct_of(arguments)))
        yield reaction
    for command in trace.response.commands:
        if asks_for_a_skill(command) and _has_failed(command.execution):
            yield row_for(trace, "failure", command, command.skill, command.execution.failure)


def asks_for_a_skill(command: pb.Command) -> bool:
    """A suggestion and a call by name are nobody's sentence. One about a job asks for no skill."""
    return bool(command.said) and not (command.depth or command.HasField("tracking"))


def _has_failed(answer: ExecuteResponse) -> bool:
    held_back = answer.shadowed or answer.fault in _DECIDED_BY_PEOPLE
    return answer.outcome not in _NO_FAILURE and not (held_back or answer.replayed)


def _reaction(trace: Trace) -> Feedback | None:
    """What the speaker made of the turn before."""
    earlier, now = trace.request.conversation, trace.response.commands[0]
    question, before = earlier.pending.question, _before(trace)
    if not asks_for_a_skill(before) or now.HasField("tracking"):
        return None
    if question == pb.QUESTION_CHOICE and now.said == before.said and now.decision in SETTLED:
        # To have some words ignored once does not say that they ask for the skill.
        return None if before.obstacle.words else row_for(trace, "choice", before, now.skill)
    said = fold(trace.request.text)
    # A command is cancelled too when a correction fails, or its conversation is out of date.
    no = now.reason == pb.REASON_CANCELLED and (
        matches("negative", said) or matches("cancellation", said)
    )
    if no and question in (pb.QUESTION_CHOICE, pb.QUESTION_CONFIRMATION):
        return row_for(trace, "cancellation", before, None)
    amends = question == pb.QUESTION_CONFIRMATION and now.reason == pb.REASON_AMENDED
    answers = question == pb.QUESTION_ARGUMENT and now.said == before.said
    changed = (now.skill, now.arguments) != (before.skill, before.arguments)
    if answers and now.decision in ACTING:
        kind = "answer"
    elif changed and now.decision in SETTLED and (amends or corrected(said) != said):
        kind = "value" if now.skill == before.skill else "correction"
    else:
        return None
    calls = (json.dumps(from_struct(c.arguments), ensure_ascii=False) for c in (before, now))
    return row_for(trace, kind, before, now.skill, " -> ".join(calls))


def _before(trace: Trace) -> pb.Command:
    earlier = trace.request.conversation
    return earlier.pending.command if earlier.pending.question else earlier.subject


def said_at(trace: Trace, zone: tzinfo | None) -> str:
    """As the speaker's clock had it, which is what "yesterday" was counted from."""
    then = trace.start_time.ToDatetime(UTC).astimezone(zone)
    with contextlib.suppress(InvalidRequestError):  # The SDK reports whatever it was given.
        then = speakers_now(trace.request.now or then.isoformat(), zone)
    return then.isoformat(timespec="seconds")
