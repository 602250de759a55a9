"""The executor's own account of each call, which depends on no caller's report."""

import contextlib
import itertools
import json
import secrets
import sys
import time
from collections.abc import Callable, Mapping
from typing import Any, Self

from skillyard_protos.limits import MAX_NAME_LENGTH
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.router_pb2 import DECISION_EXECUTE
from skillyard_protos.v1.skill_pb2 import EFFECT_READ
from skillyard_protos.v1.trace_pb2 import Trace
from skillyard_protos.values import from_struct, outcome_name, to_struct
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.executor.calls import CheckedCall, Origin
from skillyard_skills.pack import Pack

Report = Callable[[int, Trace, bool], None]
"""Takes a call's number, its trace so far, and whether it has ended."""

_NUMBERS = itertools.count()
_UNFINISHED = pb.ExecuteResponse(
    outcome=pb.OUTCOME_UNKNOWN,
    fault=pb.FAULT_ANSWER_LOST,
    failure="the executor ended before the call did",
)


def log_call(pack: Pack, number: int, trace: Trace, ended: bool) -> None:
    """Where no server keeps traces: a line of JSON, with no result and nothing sensitive."""
    (command,) = trace.response.commands
    outcome = outcome_name(command.execution)
    parts = pack.parts(command.skill) if command.skill in pack.entries else []
    secret = any(part.id in pack.sensitive for part in parts)
    line = {
        "time": trace.start_time.ToJsonString(),
        "call": number,
        "trace": trace.id,
        "caller": trace.request.caller,
        "skill": command.skill,
        "arguments": None if secret else from_struct(command.arguments),
        "outcome": trace.error.partition(":")[0] or (outcome if ended else "started"),
        "replayed": command.execution.replayed,
    }
    with contextlib.suppress(OSError):
        print(json.dumps(line, ensure_ascii=False), file=sys.stderr, flush=True)


class CallTrace:
    """Reports the call when it is left. Without `report` it does nothing."""

    def __init__(self, report: Report | None, origin: Origin) -> None:
        self._report, self._number, self._began = report, next(_NUMBERS), time.time_ns()
        self._trace = trace = Trace(id=origin.trace_id[:MAX_NAME_LENGTH], direct=True)
        trace.start_time.FromNanoseconds(self._began)
        trace.request.caller, trace.request.roles[:] = origin.caller, origin.access.roles
        trace.response.release = origin.release_id[:MAX_NAME_LENGTH]
        self._command = trace.response.commands.add(
            skill=origin.called[:MAX_NAME_LENGTH], decision=DECISION_EXECUTE
        )

    def __enter__(self) -> Self:
        return self

    def begin(self, call: CheckedCall, given: Mapping[str, Any], command_id: str) -> None:
        """Arguments are kept only once they fit the contract, which says which are sensitive."""
        if not self._report:
            return
        self._command.arguments.CopyFrom(to_struct(given))
        self._command.execution.CopyFrom(_UNFINISHED)
        if call.entry.skill.effect != EFFECT_READ:
            # Only a turn that names this id can stand for the write, and an id starts only once.
            self._command.id = command_id or secrets.token_hex(16)
            self._report(self._number, self._trace, False)  # A handler may kill the process.

    def ended(self, answer: pb.ExecuteResponse) -> pb.ExecuteResponse:
        if self._report:
            self._command.execution.CopyFrom(answer)
        return answer

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if not self._report:
            return
        if isinstance(error, RefusedError):
            self._trace.error = f"{error.refusal.cause.name}: {error}"
            self._command.ClearField("execution")
        self._trace.duration.FromNanoseconds(max(time.time_ns() - self._began, 0))
        self._command.stages.add(name="execute", duration=self._trace.duration)
        self._report(self._number, self._trace, True)
