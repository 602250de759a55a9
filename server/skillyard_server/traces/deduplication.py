"""Which of the executor's accounts of its calls a turn's trace makes needless."""

from collections import defaultdict
from collections.abc import Sequence

from skillyard_protos.v1.router_pb2 import Command
from skillyard_protos.v1.trace_pb2 import Trace


def needed(traces: Sequence[Trace]) -> list[bool]:
    """For each, whether it is a turn, or a call that none of these turns tells of truly."""
    turns = defaultdict[tuple[str, str], list[Trace]](list)
    for trace in traces:
        if not trace.direct:
            turns[trace.id, trace.request.caller].append(trace)
    return [
        not (t.direct and any(_tells_of(turn, t) for turn in turns[t.id, t.request.caller]))
        for t in traces
    ]


def _tells_of(turn: Trace, call: Trace) -> bool:
    (made,) = call.response.commands
    if call.error or made.execution.replayed:
        return True  # Nothing ran.
    return not turn.error and any(
        made.id in ("", told.id) and _facts(told) == _facts(made) for told in turn.response.commands
    )


def _facts(command: Command) -> tuple[object, ...]:
    answer = command.execution
    ran = answer.outcome, answer.replayed, answer.result, answer.fallback, list(answer.steps)
    return command.skill, command.arguments, *ran, answer.approval_id, answer.job_id
