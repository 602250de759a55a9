"""A gRPC server with health and reflection, as the executor and the inference server both run."""

import contextlib
import socket
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection, reflection_pb2

from skillyard_protos.status import AUTHORIZATION_KEY
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.pack.descriptors import include, method_path

Context = grpc.aio.ServicerContext[Any, Any]
Answer = Callable[[MethodDescriptor, Any, Context], Awaitable[Message]]
Authorize = Callable[[str], DescriptorPool | None]
"""Gets reflection's authorization header, and may raise RefusedError. It returns what that caller
may see, or None for everything."""

LOOPBACK = "127.0.0.1"
LIVENESS = "liveness"  # A health service that is SERVING while the process answers at all.
MAX_REQUEST_BYTES = 1 << 20


class ListenError(Exception):
    """A port cannot be used. The message says which and why."""


@dataclass(frozen=True)
class ServerTls:
    """PEM files. With `client_ca`, every client must show a certificate that it has signed."""

    cert: Path
    key: Path
    client_ca: Path | None = None

    def context(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        try:
            context.load_cert_chain(self.cert, self.key, password="")
            if self.client_ca:
                context.load_verify_locations(self.client_ca)
                context.verify_mode = ssl.CERT_REQUIRED
        except OSError as error:
            files = ", ".join(str(path) for path in vars(self).values() if path)
            raise ListenError(f"cannot use {files} for TLS: {error.strerror}") from error
        return context

    def credentials(self) -> grpc.ServerCredentials:
        self.context()  # gRPC would only say that it cannot bind.
        pair = (self.key.read_bytes(), self.cert.read_bytes())
        roots = self.client_ca.read_bytes() if self.client_ca else None
        return grpc.ssl_server_credentials([pair], roots, require_client_auth=bool(roots))


def bound_socket(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0].lower()
        where = f"port {port}" + (f" of {host}" if host != LOOPBACK else "")
        raise ListenError(f"cannot listen on {where}: {cause}") from error


def address_of(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def metadata_of(context: Context) -> dict[str, str]:
    return {key: str(value) for key, value in context.invocation_metadata() or ()}


class Listener:
    """Binds at once, so that a taken port is found before any model loads. Port 0 is any free one,
    and with None there is only `unix_socket`, which has no TLS.

    Health says NOT_SERVING until `set_ready`.
    """

    def __init__(
        self,
        port: int | None,
        host: str = LOOPBACK,
        tls: ServerTls | None = None,
        unix_socket: Path | None = None,
    ) -> None:
        self._methods = _Methods()
        self._server = grpc.aio.server(
            handlers=[self._methods],
            options=[
                ("grpc.so_reuseport", 0),  # Or a second server binds the same port silently.
                ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
                # A caller that is gone is dropped within half a minute, with or without a call.
                ("grpc.keepalive_time_ms", 10_000),
                ("grpc.keepalive_timeout_ms", 20_000),
                ("grpc.http2.ping_timeout_ms", 20_000),
                ("grpc.keepalive_permit_without_calls", 1),
                ("grpc.http2.max_pings_without_data", 0),
                # Callers may ping every second. gRPC's default is to hang up on them.
                ("grpc.http2.min_ping_interval_without_data_ms", 500),
            ],
        )
        self.port, self.address = 0, f"unix:{unix_socket and unix_socket.absolute()}"
        try:
            if unix_socket:
                _check_free(unix_socket)
                self._server.add_insecure_port(self.address)
            if port is not None:
                # gRPC logs a page about a failed bind and does not give the reason; a socket does.
                bound_socket(host, port).close()
                self.address = address_of(host, port)
                self.port = (
                    self._server.add_secure_port(self.address, tls.credentials())
                    if tls
                    else self._server.add_insecure_port(self.address)
                )
                self.address = address_of(host, self.port)
        except RuntimeError as error:
            raise ListenError(f"cannot listen on {self.address}") from error
        self._health = health.aio.HealthServicer()
        self._services: set[str] = set()
        self._pool = DescriptorPool()

    def add_methods(self, methods: Iterable[MethodDescriptor], answer: Answer) -> None:
        """Serve unary RPCs from their descriptors. It may be called while serving."""
        for method in methods:
            self._methods.by_path[method_path(method)] = grpc.unary_unary_rpc_method_handler(
                partial(answer, method),
                request_deserializer=GetMessageClass(method.input_type).FromString,
                response_serializer=lambda response: response.SerializeToString(),
            )
            self._services.add(method.containing_service.full_name)

    def describe(self, pool: DescriptorPool) -> None:
        """`pool` describes the methods that were added, for reflection."""
        self._pool = _with_standard_services(pool)

    async def start(self, pool: DescriptorPool, authorize: Authorize = lambda _: None) -> None:
        self.describe(pool)
        self._methods.by_path[f"/{reflection.SERVICE_NAME}/ServerReflectionInfo"] = (
            grpc.stream_stream_rpc_method_handler(
                partial(self._reflect, authorize),
                request_deserializer=reflection_pb2.ServerReflectionRequest.FromString,
                response_serializer=reflection_pb2.ServerReflectionResponse.SerializeToString,
            )
        )
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        await self.set_ready(False)
        await self._health.set(LIVENESS, health_pb2.HealthCheckResponse.SERVING)
        await self._server.start()

    async def set_ready(self, ready: bool) -> None:
        response = health_pb2.HealthCheckResponse
        for service in ["", *self._services]:
            await self._health.set(service, response.SERVING if ready else response.NOT_SERVING)

    async def stop(self, grace: float) -> None:
        await self._health.enter_graceful_shutdown()
        await self._server.stop(grace)

    async def _reflect(
        self, authorize: Authorize, requests: Any, context: Context
    ) -> AsyncIterator[Message]:
        try:
            pool = authorize(metadata_of(context).get(AUTHORIZATION_KEY, ""))
        except RefusedError as error:
            await error.refusal.abort(context)
        pool = _with_standard_services(pool) if pool else self._pool
        names = [name for name in self._services if _declares(pool, name)]
        names += [health.SERVICE_NAME, reflection.SERVICE_NAME]
        servicer: Any = reflection.aio.ReflectionServicer(names, pool)
        async for response in servicer.ServerReflectionInfo(requests, context):
            yield response


def _with_standard_services(pool: DescriptorPool) -> DescriptorPool:
    include(pool, health_pb2.DESCRIPTOR)
    include(pool, reflection_pb2.DESCRIPTOR)
    return pool


def _declares(pool: DescriptorPool, service: str) -> bool:
    try:
        return bool(pool.FindServiceByName(service))
    except KeyError:
        return False


def _check_free(path: Path) -> None:
    """gRPC would take a running server's socket from it, and say nothing."""
    if path.exists() and not path.is_socket():
        raise ListenError(f"cannot listen on {path}: it is not a socket")
    with socket.socket(socket.AF_UNIX) as probe, contextlib.suppress(OSError):
        probe.connect(str(path))
        raise ListenError(f"cannot listen on {path}: another server does")


class _Methods(grpc.GenericRpcHandler):
    def __init__(self) -> None:
        self.by_path: dict[str, grpc.RpcMethodHandler[Any, Any]] = {}

    def service(self, details: grpc.HandlerCallDetails) -> "grpc.RpcMethodHandler[Any, Any] | None":
        return self.by_path.get(details.method)
