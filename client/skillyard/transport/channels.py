"""A gRPC channel that notices a silent peer, for any event loop and either side of a fork."""

import asyncio
import contextlib
import ipaddress
import os
import socket
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import grpc

from skillyard.errors import InvalidRequestError, UnavailableError
from skillyard.transport.forks import forks
from skillyard.transport.owner import exact_address, owner_token
from skillyard_protos.status import AUTHORIZATION_KEY

HEALTH_CHECK = "/grpc.health.v1.Health/Check"

_HEARTBEAT_SECONDS = 2.0
_OPTIONS = [
    # During a call, a peer that is silent for 5 s is pinged, and given up 10 s later. gRPC's own
    # threads answer pings, so a busy peer is not.
    ("grpc.keepalive_time_ms", 5000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.min_reconnect_backoff_ms", 5000),  # Despite its name, the time limit of a connect.
    # gRPC's own backoff grows to two minutes, far longer than a restart takes.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    # A site's web proxy is not the way to a line-side server.
    ("grpc.enable_http_proxy", 0),
    ("grpc.max_receive_message_length", 256 << 20),  # A backup is one message.
]


@dataclass(frozen=True)
class Tls:
    """PEM files. Without `ca` the public roots are trusted. `cert` and `key` are for mutual TLS."""

    ca: str | Path | None = None
    cert: str | Path | None = None
    key: str | Path | None = None


def is_this_machine(target: str) -> bool:
    """A host name other than `localhost` is not looked up, and so counts as another's."""
    if target.startswith(("unix:", "unix-abstract:")):
        return True
    try:
        host = urlsplit(f"//{target.rpartition('/')[2].removeprefix('ipv4:')}").hostname or ""
        address = ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
        with socket.socket(socket.AF_INET if address.version == 4 else socket.AF_INET6) as probe:
            probe.bind((str(address), 0))
    except (ValueError, OSError):
        return False
    return "," not in target


class Channel:
    """On gRPC's threaded API: grpc.aio has one queue a process, which event loops fight over and
    which does not survive a fork."""

    def __init__(self, target: str, tls: Tls | None) -> None:
        self._target, self._credentials = target, tls and _credentials(tls)
        # By process and owner's token. A parent's is never used, or freed.
        self._channels: dict[tuple[int, str], grpc.Channel] = {}
        self._closed, self._next_beat = False, 0.0

    async def call(
        self, path: str, request: bytes, timeout: float, authorization: str | None = ""
    ) -> bytes:
        """With None, the owner's token goes to this user's own server. Raises grpc.RpcError."""
        loop, ended = asyncio.get_running_loop(), asyncio.Event()

        def wake(_: object) -> None:
            with contextlib.suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(ended.set)

        own = owner_token(self._target) if authorization is None else ""
        call = self._start(path, request, timeout, own, f"Bearer {own}" if own else authorization)
        call.add_done_callback(wake)
        try:
            while not call.done():
                try:
                    async with asyncio.timeout(_HEARTBEAT_SECONDS):
                        await ended.wait()
                except TimeoutError:
                    self._heartbeat(own)
        finally:
            call.cancel()
        return call.result()

    def close(self) -> None:
        self._closed = True
        for process, own in list(self._channels):
            if forks.usable and process == os.getpid():
                self._channels.pop((process, own)).close()

    def _heartbeat(self, own: str) -> None:
        """Traffic for a long call. By default, servers and proxies hang up on pings alone."""
        if not self._closed and time.monotonic() > self._next_beat:
            self._next_beat = time.monotonic() + _HEARTBEAT_SECONDS / 2
            self._start(HEALTH_CHECK, b"", _HEARTBEAT_SECONDS, own, "")

    def _start(
        self, path: str, request: bytes, timeout: float, own: str, authorization: str | None
    ) -> "grpc.Future[bytes]":
        metadata = ((AUTHORIZATION_KEY, authorization),) if authorization else ()

        def start() -> "grpc.Future[bytes]":
            method: grpc.UnaryUnaryMultiCallable[bytes, bytes] = self._open(own).unary_unary(path)
            return method.future(request, timeout, metadata)

        return forks.started(start)

    def _open(self, own: str) -> grpc.Channel:
        if self._closed:
            raise UnavailableError("the connection has been closed; nothing was run")
        if (key := (os.getpid(), own)) not in self._channels:
            # Channels with equal options share a connection. A child must not, and neither must
            # the owner's token, since an older connection may be to whoever had the port before.
            options, target = [*_OPTIONS, ("skillyard.channel", str(hash(key)))], self._target
            if own and not target.startswith("unix:"):
                options.append(("grpc.default_authority", target))  # The certificate's name.
                target = exact_address(target)
            self._channels[key] = (
                grpc.secure_channel(target, self._credentials, options)
                if self._credentials
                else grpc.insecure_channel(target, options)
            )
        return self._channels[key]


def _credentials(tls: Tls) -> grpc.ChannelCredentials:
    if bool(tls.cert) != bool(tls.key):
        raise InvalidRequestError("a client certificate and its key go together")
    try:
        pems = [Path(path).read_bytes() if path else None for path in (tls.ca, tls.key, tls.cert)]
    except OSError as error:
        raise InvalidRequestError(f"{error.filename}: {error.strerror}") from error
    return grpc.ssl_channel_credentials(*pems)
