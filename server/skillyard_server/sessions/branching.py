"""A backend for a message that may be a front end's own, and so must leave the question open."""

from typing import Any

from skillyard.transport.backend import Backend
from skillyard_protos.v1.executor_pb2 import RevokeRequest, RevokeResponse


class BranchingBackend:
    """While it `keeps_open`, a withdrawal only asks what has run.

    The turn's own conversation drops the question all the same, so no later message of its chat
    can answer it. Only a history that still ends with the question can.
    """

    def __init__(self, backend: Backend, *, keeps_open: bool) -> None:
        self._backend, self.keeps_open = backend, keeps_open

    async def revoke(self, request: RevokeRequest, timeout: float) -> RevokeResponse:
        if self.keeps_open:
            ids = [*request.command_ids, *request.open_command_ids]
            request = RevokeRequest(caller=request.caller, open_command_ids=ids)
        return await self._backend.revoke(request, timeout)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._backend, name)
