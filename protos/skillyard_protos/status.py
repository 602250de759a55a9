"""Errors on the wire: a gRPC status whose `google.rpc` details name the cause."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from enum import Enum, auto
from typing import Any, NoReturn, Self

import grpc
from google.protobuf.message import Message
from google.rpc import error_details_pb2, status_pb2
from grpc import StatusCode
from grpc_status import rpc_status

from skillyard_protos.v1.skill_pb2 import ArgumentProblem

DOMAIN = "skillyard"
CALLER_KEY = "skillyard-caller"
ROLES_KEY = "skillyard-roles"
CONFIRMATION_KEY = "skillyard-confirmation"
TRACE_KEY = "skillyard-trace"
AUTHORIZATION_KEY = "authorization"
FALLBACK_KEY = "skillyard-fallback"

# A status travels in a header, and clients drop the whole answer when its headers pass 8 KiB.
_DETAILS_BYTES = 3000
_MESSAGE_CHARACTERS = 240
_DETAILS_KEY = "grpc-status-details-bin"


class Cause(Enum):
    """The `reason` of an error's `google.rpc.ErrorInfo`."""

    INVALID_REQUEST = auto()
    INVALID_ARGUMENTS = auto()
    UNKNOWN_SKILL = auto()
    UNKNOWN_RELEASE = auto()
    SKILL_NOT_BOUND = auto()
    NOT_ALLOWED = auto()
    CONFIRMATION_REQUIRED = auto()
    CONFIRMATION_INVALID = auto()
    OVERLOADED = auto()
    UNAVAILABLE = auto()
    DEADLINE_EXCEEDED = auto()
    SKILL_FAILED = auto()
    OUTCOME_UNKNOWN = auto()
    OUTCOME_PARTIAL = auto()
    INTERNAL = auto()
    UNAUTHENTICATED = auto()
    NOT_FOUND = auto()
    CONFLICT = auto()
    STORAGE_FAILED = auto()
    SHADOWED = auto()
    NEEDS_APPROVAL = auto()
    RUNNING = auto()


_CODES = {
    Cause.INVALID_REQUEST: StatusCode.INVALID_ARGUMENT,
    Cause.INVALID_ARGUMENTS: StatusCode.INVALID_ARGUMENT,
    Cause.UNKNOWN_SKILL: StatusCode.NOT_FOUND,
    Cause.UNKNOWN_RELEASE: StatusCode.NOT_FOUND,
    Cause.NOT_ALLOWED: StatusCode.PERMISSION_DENIED,
    Cause.SKILL_NOT_BOUND: StatusCode.UNIMPLEMENTED,
    Cause.CONFIRMATION_REQUIRED: StatusCode.FAILED_PRECONDITION,
    Cause.CONFIRMATION_INVALID: StatusCode.FAILED_PRECONDITION,
    Cause.OVERLOADED: StatusCode.RESOURCE_EXHAUSTED,
    Cause.UNAVAILABLE: StatusCode.UNAVAILABLE,
    Cause.DEADLINE_EXCEEDED: StatusCode.DEADLINE_EXCEEDED,
    Cause.SKILL_FAILED: StatusCode.ABORTED,
    Cause.OUTCOME_UNKNOWN: StatusCode.UNKNOWN,
    Cause.OUTCOME_PARTIAL: StatusCode.UNKNOWN,
    Cause.INTERNAL: StatusCode.INTERNAL,
    Cause.UNAUTHENTICATED: StatusCode.UNAUTHENTICATED,
    Cause.NOT_FOUND: StatusCode.NOT_FOUND,
    Cause.CONFLICT: StatusCode.ABORTED,
    Cause.STORAGE_FAILED: StatusCode.UNAVAILABLE,
    Cause.SHADOWED: StatusCode.FAILED_PRECONDITION,
    # To a caller who reads only the code, these calls may yet take effect.
    Cause.NEEDS_APPROVAL: StatusCode.UNKNOWN,
    Cause.RUNNING: StatusCode.UNKNOWN,
}


@dataclass(frozen=True)
class Refusal:
    """Why an RPC did not succeed. `retry_after` is in seconds, and zero when there is no hint."""

    cause: Cause
    message: str
    problems: Sequence[ArgumentProblem] = ()
    retry_after: float = 0.0

    @property
    def code(self) -> StatusCode:
        return _CODES[self.cause]

    async def abort(self, context: grpc.aio.ServicerContext[Any, Any]) -> NoReturn:
        code = self.code
        status = status_pb2.Status(code=code.value[0], message=self.message[:_MESSAGE_CHARACTERS])
        for detail in self._details():
            if status.ByteSize() + detail.ByteSize() < _DETAILS_BYTES:
                status.details.add().Pack(detail)
        await context.abort(code, status.message, ((_DETAILS_KEY, status.SerializeToString()),))

    def _details(self) -> list[Message]:
        details = [error_details_pb2.ErrorInfo(reason=self.cause.name, domain=DOMAIN)]
        if self.retry_after:
            delay = timedelta(seconds=self.retry_after)
            details.append(error_details_pb2.RetryInfo(retry_delay=delay))
        if self.problems:
            violations = [{"field": p.field, "description": p.expected} for p in self.problems]
            details += [error_details_pb2.BadRequest(field_violations=violations), *self.problems]
        return details

    @classmethod
    def from_error(cls, error: Any) -> Self | None:
        """Read a failed call's details. None means that the error came from the transport."""
        status = rpc_status.from_call(error)
        if status is None:
            return None
        info, retry = error_details_pb2.ErrorInfo(), error_details_pb2.RetryInfo()
        problems = []
        for detail in status.details:
            if detail.Unpack(problem := ArgumentProblem()):
                problems.append(problem)
            elif not detail.Unpack(info):
                detail.Unpack(retry)
        if info.domain != DOMAIN:
            return None
        cause = Cause.__members__.get(info.reason, Cause.INTERNAL)
        return cls(cause, status.message, problems, retry.retry_delay.ToTimedelta().total_seconds())
