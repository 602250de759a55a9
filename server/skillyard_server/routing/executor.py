"""Passes the executor's RPCs on, with the requester's own token."""

from collections.abc import Callable, Mapping
from typing import Protocol

from skillyard.errors import UnavailableError
from skillyard.transport.grpc_backend import GrpcBackend
from skillyard_protos.v1 import approval_pb2, file_pb2, job_pb2
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.trace_pb2 import Trace
from skillyard_skills.access.tokens import Keyring
from skillyard_skills.entities.table import Table
from skillyard_skills.executor.control import ReleaseSet


class ExecutorLink(Protocol):
    """The executor's process, as `app/` starts it."""

    address: str

    def on_behalf_of(self, authorization: str) -> GrpcBackend: ...
    async def get_breakers(
        self, request: pb.GetBreakersRequest, timeout: float
    ) -> pb.GetBreakersResponse: ...
    async def execute(self, request: pb.ExecuteRequest, timeout: float) -> pb.ExecuteResponse: ...
    async def load_table(self, entity: str, table: Table) -> None: ...
    async def load_releases(self, releases: ReleaseSet) -> None: ...
    async def set_keyring(self, keyring: Keyring) -> None: ...
    def report_calls_to(self, called: Callable[[Trace], None]) -> None: ...
    async def close(self) -> None: ...
    def stop(self) -> None: ...


class ExecutorProxy:
    """The half of a `Backend` that executes. `executor` is None when there is only routing."""

    def __init__(self, executor: ExecutorLink | None) -> None:
        self.executor, self._authorization = executor, ""

    async def prepare(self, request: pb.PrepareRequest, timeout: float) -> pb.PrepareResponse:
        return await self._as_requester().prepare(request, timeout)

    async def revoke(self, request: pb.RevokeRequest, timeout: float) -> pb.RevokeResponse:
        return await self._as_requester().revoke(request, timeout)

    async def remember(self, request: pb.RememberRequest, timeout: float) -> pb.RememberResponse:
        return await self._as_requester().remember(request, timeout)

    async def execute(self, request: pb.ExecuteRequest, timeout: float) -> pb.ExecuteResponse:
        return await self._as_requester().execute(request, timeout)

    async def get_breakers(
        self, request: pb.GetBreakersRequest, timeout: float
    ) -> pb.GetBreakersResponse:
        return await self._as_requester().get_breakers(request, timeout)

    async def list_approvals(
        self, request: approval_pb2.ListApprovalsRequest, timeout: float
    ) -> approval_pb2.ListApprovalsResponse:
        return await self._as_requester().list_approvals(request, timeout)

    async def get_approval(
        self, request: approval_pb2.GetApprovalRequest, timeout: float
    ) -> approval_pb2.GetApprovalResponse:
        return await self._as_requester().get_approval(request, timeout)

    async def approve(
        self, request: approval_pb2.ApproveRequest, timeout: float
    ) -> approval_pb2.ApproveResponse:
        return await self._as_requester().approve(request, timeout)

    async def refuse(
        self, request: approval_pb2.RefuseRequest, timeout: float
    ) -> approval_pb2.RefuseResponse:
        return await self._as_requester().refuse(request, timeout)

    async def list_jobs(
        self, request: job_pb2.ListJobsRequest, timeout: float
    ) -> job_pb2.ListJobsResponse:
        return await self._as_requester().list_jobs(request, timeout)

    async def get_job(
        self, request: job_pb2.GetJobRequest, timeout: float
    ) -> job_pb2.GetJobResponse:
        return await self._as_requester().get_job(request, timeout)

    async def cancel_job(
        self, request: job_pb2.CancelJobRequest, timeout: float
    ) -> job_pb2.CancelJobResponse:
        return await self._as_requester().cancel_job(request, timeout)

    async def get_file(
        self, request: file_pb2.GetFileRequest, timeout: float
    ) -> file_pb2.GetFileResponse:
        return await self._as_requester().get_file(request, timeout)

    async def breakers(self, timeout: float) -> Mapping[str, int]:
        """On the server's own behalf."""
        return (await self._running().get_breakers(pb.GetBreakersRequest(), timeout)).states

    def _as_requester(self) -> GrpcBackend:
        return self._running().on_behalf_of(self._authorization)

    def _running(self) -> ExecutorLink:
        if self.executor is None:
            raise UnavailableError("no executor was started; nothing was run")
        return self.executor
