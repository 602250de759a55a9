"""The backend that talks to a server, or to an executor, over gRPC."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from typing import TypeVar

import grpc
from grpc import ChannelConnectivity, StatusCode

from skillyard import errors
from skillyard.deadline import Deadline
from skillyard_protos.status import Refusal
from skillyard_protos.v1 import catalog_pb2, executor_pb2, router_pb2
from skillyard_protos.v1.catalog_pb2_grpc import CatalogServiceStub
from skillyard_protos.v1.executor_pb2_grpc import ExecutorServiceStub
from skillyard_protos.v1.router_pb2_grpc import RouterServiceStub

Response = TypeVar("Response")

_OPTIONS = [
    # gRPC's own backoff grows to two minutes, far longer than a restart takes.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    # A site's web proxy is not the way to a line-side server.
    ("grpc.enable_http_proxy", 0),
]


class GrpcBackend:
    """Make it, use it and close it on one event loop. `peer` names the other end in errors."""

    def __init__(self, target: str, peer: str = "the Skillyard server") -> None:
        self.target = target
        self._peer = f"{peer} at {target}"
        self._channel = grpc.aio.insecure_channel(target, _OPTIONS)
        self._catalog = CatalogServiceStub(self._channel)
        self._router = RouterServiceStub(self._channel)
        self._executor = ExecutorServiceStub(self._channel)

    async def close(self) -> None:
        await self._channel.close()

    async def get_release(
        self, request: catalog_pb2.GetReleaseRequest, timeout: float
    ) -> catalog_pb2.GetReleaseResponse:
        return await self._answer(self._catalog.GetRelease, request, timeout)

    async def list_skills(
        self, request: catalog_pb2.ListSkillsRequest, timeout: float
    ) -> catalog_pb2.ListSkillsResponse:
        return await self._answer(self._catalog.ListSkills, request, timeout)

    async def recall(
        self, request: router_pb2.RecallRequest, timeout: float
    ) -> router_pb2.RecallResponse:
        return await self._answer(self._router.Recall, request, timeout)

    async def rerank(
        self, request: router_pb2.RerankRequest, timeout: float
    ) -> router_pb2.RerankResponse:
        return await self._answer(self._router.Rerank, request, timeout)

    async def extract_arguments(
        self, request: router_pb2.ExtractArgumentsRequest, timeout: float
    ) -> router_pb2.ExtractArgumentsResponse:
        return await self._answer(self._router.ExtractArguments, request, timeout)

    async def prepare(
        self, request: executor_pb2.PrepareRequest, timeout: float
    ) -> executor_pb2.PrepareResponse:
        return await self._answer(self._executor.Prepare, request, timeout)

    async def revoke(
        self, request: executor_pb2.RevokeRequest, timeout: float
    ) -> executor_pb2.RevokeResponse:
        return await self._answer(self._executor.Revoke, request, timeout)

    async def get_breakers(
        self, request: executor_pb2.GetBreakersRequest, timeout: float
    ) -> executor_pb2.GetBreakersResponse:
        return await self._answer(self._executor.GetBreakers, request, timeout)

    async def execute(
        self, request: executor_pb2.ExecuteRequest, timeout: float
    ) -> executor_pb2.ExecuteResponse:
        # gRPC reports "never connected" and "cut off halfway" alike, so connect first.
        try:
            async with asyncio.timeout(timeout) as limit:
                await self._connect()
        except TimeoutError:
            raise self._unreachable() from None
        left = (limit.when() or 0.0) - asyncio.get_running_loop().time()
        try:
            return await self._executor.Execute(request, timeout=left)
        except grpc.aio.AioRpcError as error:
            if refusal := Refusal.from_error(error):
                raise errors.error_for(refusal) from None
            raise errors.AnswerLostError(f"no answer came from {self._peer}") from error

    async def _connect(self) -> None:
        while (state := self._channel.get_state(try_to_connect=True)) != ChannelConnectivity.READY:
            if state in (ChannelConnectivity.TRANSIENT_FAILURE, ChannelConnectivity.SHUTDOWN):
                raise self._unreachable()
            await self._channel.wait_for_state_change(state)

    async def _answer(
        self, method: Callable[..., Awaitable[Response]], request: object, timeout: float
    ) -> Response:
        """An overloaded server has done nothing, and is asked again if its hint leaves time."""
        deadline, left = Deadline(timeout), timeout
        while True:
            try:
                return await self._translated(method(request, timeout=left))
            except errors.OverloadedError as error:
                # Spread out, or all who were refused together would come back together.
                pause = error.retry_after * random.uniform(1, 2)
                if not 0 < 2 * pause < deadline.left():
                    raise
                await asyncio.sleep(pause)
                left = deadline.left()

    async def _translated(self, call: Awaitable[Response]) -> Response:
        try:
            return await call
        except grpc.aio.AioRpcError as error:
            if refusal := Refusal.from_error(error):
                raise errors.error_for(refusal) from None
            if error.code() == StatusCode.DEADLINE_EXCEEDED:
                raise errors.DeadlineExceededError(f"{self._peer} did not answer in time") from None
            if error.code() in (StatusCode.UNAVAILABLE, StatusCode.CANCELLED):
                raise self._unreachable() from error
            raise errors.SkillyardError(f"{self._peer} answered: {error.details()}") from error

    def _unreachable(self) -> errors.UnavailableError:
        return errors.UnavailableError(f"{self._peer} cannot be reached; nothing was run")
