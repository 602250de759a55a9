"""Keeps a regenerated 取消报表 ("cancel the report") from stopping the next one that is open."""

from collections.abc import Collection
from typing import Any

from skillyard.transport.backend import Backend
from skillyard.transport.deadline import Deadline
from skillyard_protos.v1.approval_pb2 import RefuseRequest, RefuseResponse
from skillyard_protos.v1.job_pb2 import CancelJobRequest, CancelJobResponse
from skillyard_server.sessions.writes import WriteGuard


class RepeatedStopError(Exception):
    """Not a SkillyardError, which the pipeline would word as the executor's answer."""


class GuardedStops:
    """A backend. `named` are the ids that the message or the reply before it gave, and stopping
    one of those again is harmless."""

    def __init__(self, backend: Backend, guard: WriteGuard, named: Collection[str]) -> None:
        self._backend, self._guard, self._named = backend, guard, named

    async def cancel_job(self, request: CancelJobRequest, timeout: float) -> CancelJobResponse:
        await self._admit(request.id, timeout)
        return await self._backend.cancel_job(request, timeout)

    async def refuse(self, request: RefuseRequest, timeout: float) -> RefuseResponse:
        await self._admit(request.id, timeout)
        return await self._backend.refuse(request, timeout)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._backend, name)

    async def _admit(self, id: str, timeout: float) -> None:
        if await self._guard.admits(Deadline(timeout), doubtful=False):
            self._guard.stopped = True
        elif id not in self._named:
            raise RepeatedStopError(id)
