"""Serves the console and the metrics on the server's own event loop."""

import asyncio
import contextlib
import socket
from collections.abc import AsyncIterator, Callable, Iterator

import uvicorn
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from skillyard_server.console.app import SignIn, console_app
from skillyard_server.console.chat import Call
from skillyard_server.console.connection import Connection
from skillyard_server.settings import Settings
from skillyard_skills.executor.serving import ListenError, ServerTls, address_of, bound_socket

_PORT_OFFSET = 1000
_LOOPBACKS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_GRACE_SECONDS = 5
_PROMETHEUS = "text/plain; version=0.0.4"


class _Uvicorn(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # They are the command's.


@contextlib.asynccontextmanager
async def console(call: Call, sign_in: SignIn, settings: Settings) -> AsyncIterator[str]:
    """Yields its URL."""
    tls, names = settings.server_tls, settings.console_names.replace(",", " ").split()
    app = console_app(call, sign_in, [*names, settings.host], settings.console_url)
    async with _serving(app, _socket(settings), tls) as port:
        host = _LOOPBACKS.get(settings.host, settings.host)
        yield f"http{'s' * bool(tls)}://{address_of(host, port)}"


@contextlib.asynccontextmanager
async def metrics_port(page: Callable[[], bytes], host: str, port: int) -> AsyncIterator[str]:
    """Yields its address."""
    route = Route("/{any:path}", lambda _: Response(page(), media_type=_PROMETHEUS))
    async with _serving(Starlette(routes=[route]), bound_socket(host, port), None) as taken:
        yield address_of(host, taken)


@contextlib.asynccontextmanager
async def _serving(
    app: Starlette, bound: socket.socket, tls: ServerTls | None
) -> AsyncIterator[int]:
    config = uvicorn.Config(
        app,
        log_config=None,
        log_level="error",
        lifespan="off",
        http=Connection,
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    with bound:
        config.load()
        config.ssl = tls.context() if tls else None
        server, port = _Uvicorn(config), bound.getsockname()[1]
        serving = asyncio.create_task(server.serve([bound]))
        try:
            yield port
        finally:
            server.should_exit = True
            await serving


def _socket(settings: Settings) -> socket.socket:
    if settings.console_port is None and settings.port:
        with contextlib.suppress(ListenError):
            return bound_socket(settings.host, settings.port + _PORT_OFFSET)
    return bound_socket(settings.host, settings.console_port or 0)
