"""Passes the executor's RPCs on, with the requester's own token."""

from collections.abc import Callable, Mapping
from typing import Protocol

from skillyard.errors import UnavailableError
from skillyard.transport.grpc_backend import GrpcBackend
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

    async def breakers(self, timeout: float) -> Mapping[str, int]:
        """On the server's own behalf."""
        return (await self._running().get_breakers(pb.GetBreakersRequest(), timeout)).states

    def _as_requester(self) -> GrpcBackend:
        return self._running().on_behalf_of(self._authorization)

    def _running(self) -> ExecutorLink:
        if self.executor is None:
            raise UnavailableError("no executor was started; nothing was run")
        return self.executor
