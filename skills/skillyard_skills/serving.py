"""A gRPC server with health and reflection, as the executor and the inference server both run."""

import socket
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection, reflection_pb2

from skillyard_skills.pack.descriptors import include

Context = grpc.aio.ServicerContext[Any, Any]
Answer = Callable[[MethodDescriptor, Any, Context], Awaitable[Message]]

LOOPBACK = "127.0.0.1"
MAX_REQUEST_BYTES = 1 << 20


class ListenError(Exception):
    """A port cannot be used. The message says which and why."""


class Listener:
    """Binds at once, so that a taken port is found before any model loads. Port 0 is any free one.

    Health says NOT_SERVING until `set_ready`.
    """

    def __init__(self, port: int) -> None:
        self._server = grpc.aio.server(
            options=[
                ("grpc.so_reuseport", 0),  # Or a second server binds the same port silently.
                ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
            ]
        )
        try:
            # gRPC logs a page about a failed bind and does not give the reason; a socket does.
            socket.create_server((LOOPBACK, port)).close()
            self.port = self._server.add_insecure_port(f"{LOOPBACK}:{port}")
        except (OSError, OverflowError, RuntimeError) as error:
            cause = str(getattr(error, "strerror", error)).partition(" (")[0].lower()
            raise ListenError(f"cannot listen on port {port}: {cause}") from error
        self._health = health.aio.HealthServicer()
        self._services: dict[str, dict[str, grpc.RpcMethodHandler[Any, Any]]] = defaultdict(dict)

    @property
    def address(self) -> str:
        return f"{LOOPBACK}:{self.port}"

    def add_methods(self, methods: Iterable[MethodDescriptor], answer: Answer) -> None:
        """Serve unary RPCs from their descriptors."""
        for method in methods:
            handler: grpc.RpcMethodHandler[Any, Any] = grpc.unary_unary_rpc_method_handler(
                partial(answer, method),
                request_deserializer=GetMessageClass(method.input_type).FromString,
                response_serializer=lambda response: response.SerializeToString(),
            )
            self._services[method.containing_service.full_name][method.name] = handler

    async def start(self, pool: DescriptorPool) -> None:
        """`pool` describes the methods that were added, for reflection."""
        self._server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(*service) for service in self._services.items()]
        )
        include(pool, health_pb2.DESCRIPTOR)
        include(pool, reflection_pb2.DESCRIPTOR)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        names = [*self._services, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(names, self._server, pool)
        await self.set_ready(False)
        await self._server.start()

    async def set_ready(self, ready: bool) -> None:
        response = health_pb2.HealthCheckResponse
        for service in ["", *self._services]:
            await self._health.set(service, response.SERVING if ready else response.NOT_SERVING)

    async def stop(self, grace: float) -> None:
        await self._health.enter_graceful_shutdown()
        await self._server.stop(grace)
