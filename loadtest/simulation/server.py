"""A server that can be killed: the real pipeline, gRPC backend and executor, with no sockets."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn
from unittest import mock

from google.protobuf import descriptor_pool
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode

from loadtest.simulation.history import now
from loadtest.simulation.loop import Process, inside, wall_clock
from loadtest.simulation.network import Network, Rpc, rpc_error
from loadtest.simulation.router import route
from skillyard.pipeline import Pipeline
from skillyard.transport import grpc_backend
from skillyard.transport.channels import HEALTH_CHECK
from skillyard_skills.executor import service
from skillyard_skills.executor.executor import Executor
from skillyard_skills.pack import Pack


class Server:
    """Servers with one `folder` share a journal. It is also the channel of its own backend."""

    def __init__(self, name: str, pack: Pack, folder: Path, network: Network) -> None:
        self.name, self._pack, self._folder, self._network = name, pack, folder, network
        self.process, self._executor_process = Process(), Process()
        self._executor: Executor | None = None
        with mock.patch.object(grpc_backend, "Channel", lambda *_: self):
            self._backend = grpc_backend.GrpcBackend(name)
        self.pipeline = Pipeline(self._backend, wall_clock)

    def kill(self) -> None:
        """The server, its executor, or most often both. They start again in a few seconds."""
        chance, loop = self._network.chance, asyncio.get_running_loop()
        both = [self.process, self._executor_process]
        victims = chance.choice([both, both, both[:1], both[1:]])
        for process in victims:
            process.kill()
        roles = ("server" if each is self.process else "executor" for each in victims)
        self._network.history.note(f"  ! {self.name} loses its {' and its '.join(roles)}")
        loop.call_later(chance.uniform(0.05, 4), self._restart, context=inside(None))

    def _restart(self) -> None:
        if not self.process.alive:
            self.process, self.pipeline = Process(), Pipeline(self._backend, wall_clock)
        if not self._executor_process.alive:
            self._executor_process, self._executor = Process(), None

    async def call(self, path: str, request: bytes, timeout: float, metadata: object) -> bytes:
        """Any method of any service, so that a new RPC meets every fault by itself."""
        service_name, name = path.split("/")[1:]
        routes = service_name.endswith(("RouterService", "CatalogService"))

        async def serve() -> bytes:
            if path == HEALTH_CHECK:
                return b""
            method = descriptor_pool.Default().FindMethodByName(f"{service_name}.{name}")
            asked = GetMessageClass(method.input_type).FromString(request)
            if routes:
                return route(self._pack, name, asked).SerializeToString()
            return (await self._execute(method, asked, timeout)).SerializeToString()

        def peer() -> Process | None:
            return None if routes else self._executor_process

        answer: bytes = await self._network.carry(Rpc(name, timeout, peer, serve, self.kill))
        return answer

    async def _execute(self, method: Any, request: Message, timeout: float) -> Message:
        self._executor = self._executor or Executor(self._pack, self._folder, clock=wall_clock)
        context: Any = _Context(now() + timeout)
        try:
            async with asyncio.timeout(timeout):  # gRPC cancels a handler at its deadline.
                return await service._call_by_id(self._executor, method, request, context)
        except TimeoutError:
            raise rpc_error(StatusCode.DEADLINE_EXCEEDED) from None


@dataclass(frozen=True)
class _Context:
    """As much of gRPC's servicer context as the executor uses."""

    deadline: float

    def invocation_metadata(self) -> tuple[()]:
        return ()

    def time_remaining(self) -> float:
        return self.deadline - now()

    async def abort(self, code: StatusCode, details: str, trailers: object) -> NoReturn:
        raise rpc_error(code, details, trailers)
