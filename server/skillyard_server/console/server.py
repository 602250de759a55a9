"""Serves the console on the server's own event loop."""

import asyncio
import contextlib
import socket
from collections.abc import AsyncIterator, Iterator

import uvicorn

from skillyard_server.console.app import Call, SignIn, console_app
from skillyard_server.console.connection import Connection
from skillyard_server.settings import Settings
from skillyard_skills.executor.serving import ListenError, address_of, bound_socket

_PORT_OFFSET = 1000
_LOOPBACKS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_GRACE_SECONDS = 5


class _Uvicorn(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # They are the command's.


@contextlib.asynccontextmanager
async def console(call: Call, sign_in: SignIn, settings: Settings) -> AsyncIterator[str]:
    """Yields its URL."""
    tls, names = settings.server_tls, settings.console_names.replace(",", " ").split()
    config = uvicorn.Config(
        console_app(call, sign_in, [*names, settings.host]),
        log_config=None,
        log_level="error",
        lifespan="off",
        http=Connection,
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    config.load()
    config.ssl = tls.context() if tls else None
    with _socket(settings) as bound:
        server, port = _Uvicorn(config), bound.getsockname()[1]
        serving = asyncio.create_task(server.serve([bound]))
        try:
            host = _LOOPBACKS.get(settings.host, settings.host)
            yield f"http{'s' * bool(tls)}://{address_of(host, port)}"
        finally:
            server.should_exit = True
            await serving


def _socket(settings: Settings) -> socket.socket:
    if settings.console_port is None and settings.port:
        with contextlib.suppress(ListenError):
            return bound_socket(settings.host, settings.port + _PORT_OFFSET)
    return bound_socket(settings.host, settings.console_port or 0)
