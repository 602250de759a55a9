"""The backend that talks to a server, or to an executor, over gRPC."""

import asyncio
import contextlib
import copy
import random
from collections.abc import Callable, Coroutine
from typing import Any, Literal, Self, TypeVar, cast

import grpc
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode

from skillyard import errors
from skillyard.transport.channels import HEALTH_CHECK, Channel, Tls, is_this_machine
from skillyard.transport.deadline import Deadline
from skillyard_protos.status import Refusal
from skillyard_protos.v1 import (
    approval_pb2,
    catalog_pb2,
    executor_pb2,
    file_pb2,
    job_pb2,
    router_pb2,
)
from skillyard_protos.v1.trace_pb2 import RecordTraceRequest, Trace

_RECORD_SECONDS = 1.0
# The beginnings of the names of RPCs that run no skill, and do no harm when they are sent again.
_REPEATABLE = (
    *("Get", "List", "Search", "Diff", "Diagnose", "Evaluate", "Suggest", "Replay", "Backup"),
    *("Recall", "Rerank", "Extract", "Prepare", "Remember", "RecordTrace", "Upload"),
)
_CUT_OFF = (StatusCode.UNAVAILABLE, StatusCode.CANCELLED, StatusCode.DEADLINE_EXCEEDED)
_NEVER_READ = (StatusCode.UNIMPLEMENTED, StatusCode.RESOURCE_EXHAUSTED)

Response = TypeVar("Response", bound=Message)


def _rpc(
    _: type[Response],
) -> Callable[["GrpcBackend", Message, float], Coroutine[Any, Any, Response]]:
    """`call`, as a method with the type of its answer."""

    async def method(self: "GrpcBackend", request: Message, timeout: float) -> Response:
        return cast(Response, await self.call(request, timeout))

    return method


class GrpcBackend:
    """`peer` names the other end in errors. With no `token`, the owner's is looked for."""

    def __init__(
        self,
        target: str,
        peer: str = "the Skillyard server",
        *,
        token: str = "",
        tls: Tls | Literal[False] | None = None,
    ) -> None:
        token = token.strip()
        if not (token.isascii() and token.isprintable()):
            raise errors.InvalidRequestError("the token holds a character that no token has")
        if token and tls is None and not is_this_machine(target):
            raise errors.InvalidRequestError(
                f"the token is not sent to {target} in the clear. Give tls=Tls(…) or "
                "SKILLYARD_TLS_CA; or, where the network itself is private, tls=False or "
                "SKILLYARD_PLAINTEXT=1"
            )
        self.target, self._tls = target, tls
        self._authorization = f"Bearer {token}" if token else None
        self._peer = f"{peer} at {target}"
        self._channel = Channel(target, tls or None)

    def on_behalf_of(self, authorization: str) -> Self:
        """The same channel, with another caller's header."""
        other = copy.copy(self)
        other._authorization = authorization
        return other

    async def close(self) -> None:
        self._channel.close()

    async def call(self, request: Message, timeout: float) -> Any:
        """Any RPC of the v1 API, which its request's type names.

        One that may have changed something, and got no answer, raises AnswerLostError. An
        overloaded server has done nothing, and is asked again if its hint leaves time.
        """
        deadline = Deadline(timeout)
        if not _is_repeatable(request):
            # gRPC reports "never arrived" and "cut off halfway" alike, so ask something first.
            await self.reach(timeout)
        while True:
            try:
                return await self._send(request, deadline)
            except errors.OverloadedError as error:
                # Spread out, or all who were refused together would come back together.
                pause = error.retry_after * random.uniform(1, 2)
                if not 0 < 2 * pause < deadline.left():
                    raise
            await asyncio.sleep(pause)

    async def reach(self, timeout: float) -> None:
        """Raises a TemporaryError unless the peer answers, with whatever it may be."""
        try:
            await self._channel.call(HEALTH_CHECK, b"", timeout, self._authorization)
        except grpc.RpcError as error:
            if error.code() in _CUT_OFF:
                raise self._silent(error) from error

    get_release = _rpc(catalog_pb2.GetReleaseResponse)
    list_skills = _rpc(catalog_pb2.ListSkillsResponse)
    recall = _rpc(router_pb2.RecallResponse)
    rerank = _rpc(router_pb2.RerankResponse)
    extract_arguments = _rpc(router_pb2.ExtractArgumentsResponse)
    prepare = _rpc(executor_pb2.PrepareResponse)
    revoke = _rpc(executor_pb2.RevokeResponse)
    remember = _rpc(executor_pb2.RememberResponse)
    get_breakers = _rpc(executor_pb2.GetBreakersResponse)
    execute = _rpc(executor_pb2.ExecuteResponse)
    list_approvals = _rpc(approval_pb2.ListApprovalsResponse)
    get_approval = _rpc(approval_pb2.GetApprovalResponse)
    approve = _rpc(approval_pb2.ApproveResponse)
    refuse = _rpc(approval_pb2.RefuseResponse)
    list_jobs = _rpc(job_pb2.ListJobsResponse)
    get_job = _rpc(job_pb2.GetJobResponse)
    cancel_job = _rpc(job_pb2.CancelJobResponse)
    get_file = _rpc(file_pb2.GetFileResponse)

    async def record(self, trace: Trace) -> None:
        """A trace that cannot be delivered is no reason to fail its turn."""
        with contextlib.suppress(errors.SkillyardError):
            await self.call(RecordTraceRequest(trace=trace), _RECORD_SECONDS)

    async def _send(self, request: Message, deadline: Deadline) -> Message:
        method, timeout = method_of(request), deadline.left()
        path = f"/{method.containing_service.full_name}/{method.name}"
        try:
            answer = await self._channel.call(
                path, request.SerializeToString(), timeout, self._authorization
            )
            return GetMessageClass(method.output_type).FromString(answer)
        except DecodeError as error:
            kind = errors.SkillyardError if _is_repeatable(request) else errors.AnswerLostError
            raise kind(f"the answer of {self._peer} cannot be read") from error
        except grpc.RpcError as error:
            if refusal := Refusal.from_error(error):
                raise errors.error_for(refusal) from None
            if _may_have_acted(request, error.code()):
                said = "" if error.code() in _CUT_OFF else f" ({error.details()})"
                raise errors.AnswerLostError(
                    f"no answer came from {self._peer}{said}; the request may have been carried out"
                ) from error
            if error.code() in _CUT_OFF:
                raise self._silent(error) from error
            raise errors.SkillyardError(f"{self._peer} answered: {error.details()}") from error

    def _silent(self, error: grpc.RpcError) -> errors.TemporaryError:
        if error.code() == StatusCode.DEADLINE_EXCEEDED:
            return errors.DeadlineExceededError(f"{self._peer} did not answer in time")
        how = " over TLS" if self._tls else ""
        return errors.UnavailableError(f"{self._peer} cannot be reached{how}; nothing was run")


def _is_repeatable(request: Message) -> bool:
    if isinstance(request, router_pb2.HandleRequest):
        return request.route_only
    # A withdrawal starts nothing, and whoever sent it knows that any error leaves it in doubt.
    withdrawal = isinstance(request, executor_pb2.RevokeRequest)
    return withdrawal or request.DESCRIPTOR.name.startswith(_REPEATABLE)


def _may_have_acted(request: Message, code: StatusCode) -> bool:
    runs = isinstance(
        request,
        executor_pb2.ExecuteRequest | router_pb2.HandleRequest | approval_pb2.ApproveRequest,
    )
    return not _is_repeatable(request) and (runs or code not in _NEVER_READ)


def method_of(request: Message) -> Any:
    kind = request.DESCRIPTOR
    services = kind.file.services_by_name.values()
    return next(m for service in services for m in service.methods if m.input_type is kind)
