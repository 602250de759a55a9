"""A gRPC server with health and reflection, as the executor and the inference server both run."""

import socket
from collections.abc import Iterable

import grpc
from google.protobuf.descriptor_pool import DescriptorPool
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection, reflection_pb2

from skillyard_skills.pack.descriptors import include

LOOPBACK = "127.0.0.1"
MAX_REQUEST_BYTES = 1 << 20


class ListenError(Exception):
    """A port cannot be used. The message says which and why."""


class Listener:
    """Binds at once, so that a taken port is found before any model loads. Port 0 is any free one.

    Health says NOT_SERVING until `set_ready`.
    """

    def __init__(self, port: int) -> None:
        self.server = grpc.aio.server(
            options=[
                ("grpc.so_reuseport", 0),  # Or a second server binds the same port silently.
                ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
            ]
        )
        try:
            # gRPC logs a page about a failed bind and does not give the reason; a socket does.
            socket.create_server((LOOPBACK, port)).close()
            self.port = self.server.add_insecure_port(f"{LOOPBACK}:{port}")
        except (OSError, RuntimeError) as error:
            cause = str(getattr(error, "strerror", error)).partition(" (")[0].lower()
            raise ListenError(f"cannot listen on port {port}: {cause}") from error
        self._health = health.aio.HealthServicer()
        self._services: list[str] = []

    @property
    def address(self) -> str:
        return f"{LOOPBACK}:{self.port}"

    async def start(self, services: Iterable[str], pool: DescriptorPool) -> None:
        """`pool` describes `services`, whose servicers have been added to `server`."""
        self._services = list(services)
        include(pool, health_pb2.DESCRIPTOR)
        include(pool, reflection_pb2.DESCRIPTOR)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self.server)
        names = [*self._services, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(names, self.server, pool)
        await self.set_ready(False)
        await self.server.start()

    async def set_ready(self, ready: bool) -> None:
        response = health_pb2.HealthCheckResponse
        for service in ["", *self._services]:
            await self._health.set(service, response.SERVING if ready else response.NOT_SERVING)

    async def stop(self, grace: float) -> None:
        await self._health.enter_graceful_shutdown()
        await self.server.stop(grace)
