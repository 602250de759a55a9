"""Reads feedback out of a turn: a choice, a correction, a cancellation or a failure."""

import json
from collections.abc import Iterator

from skillyard.gate import SETTLED
from skillyard.normalize import fold
from skillyard.sentence import corrected
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.executor_pb2 import OUTCOME_DONE
from skillyard_protos.v1.feedback_pb2 import Feedback
from skillyard_protos.v1.trace_pb2 import Trace
from skillyard_protos.values import from_struct
from skillyard_server.traces.redaction import REDACTED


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


def harvest(trace: Trace) -> Iterator[Feedback]:
    if trace.redacted or not trace.response.commands:
        return
    if (reaction := _reaction(trace)) and reaction.text not in ("", REDACTED):
        yield reaction
    for command in trace.response.commands:
        execution = command.execution
        if execution.outcome not in (0, OUTCOME_DONE) and not (execution.replayed or command.depth):
            yield row_for(trace, "failure", command, command.skill, execution.failure)


def _reaction(trace: Trace) -> Feedback | None:
    """What the speaker made of the turn before."""
    earlier, now = trace.request.conversation, trace.response.commands[0]
    question = earlier.pending.question
    before = earlier.pending.command if question else earlier.subject
    if before.depth:  # A suggestion is nobody's sentence.
        return None
    if question == pb.QUESTION_CHOICE and now.said == before.said and now.decision in SETTLED:
        return row_for(trace, "choice", before, now.skill)
    if now.reason == pb.REASON_CANCELLED and question in (
        pb.QUESTION_CHOICE,
        pb.QUESTION_CONFIRMATION,
    ):
        return row_for(trace, "cancellation", before, None)
    said = fold(trace.request.text)
    amends = question == pb.QUESTION_CONFIRMATION and now.reason == pb.REASON_AMENDED
    if now.decision in SETTLED and (amends or corrected(said) != said):
        calls = (json.dumps(from_struct(c.arguments), ensure_ascii=False) for c in (before, now))
        return row_for(trace, "correction", before, now.skill, " -> ".join(calls))
    return None
