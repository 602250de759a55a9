"""The one connection that an MCP server's tools share, and its replacement when it fails."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Mapping
from functools import cache

from mcp import Client

from skillyard_skills.bindings.handler import UnreachableError
from skillyard_skills.bindings.mcp_transport import cause_of, connected
from skillyard_skills.pack.bindings import McpServer

_MAX_HANDSHAKE_SECONDS = 120.0


@cache
def connection_to(server: str) -> "Connection":
    """`server` is an McpServer's JSON."""
    return Connection(McpServer.model_validate_json(server))


class Connection:
    """It is opened when first needed, and again after it has broken or fallen silent."""

    def __init__(self, server: McpServer, personal: Mapping[str, str] | None = None) -> None:
        self._server, self._personal = server, personal
        self._session: _Session | None = None
        self._handshake_seconds = 0.0

    @contextlib.asynccontextmanager
    async def client(self, within: float) -> AsyncIterator[Client]:
        """One that has just answered. Raises UnreachableError if there is none in time."""
        name = self._server.command or "the MCP server"
        try:
            async with asyncio.timeout(within):
                session = await self._tested(within)
        except TimeoutError as error:
            raise UnreachableError(f"{name}: no answer within {within:g} s") from error
        except Exception as error:  # Each transport has errors of its own.
            raise UnreachableError(f"{name}: {cause_of(error)}") from error
        session.calls += 1
        try:
            yield session.opened.result()
        finally:
            session.calls -= 1

    def close(self) -> None:
        if self._session:
            self._session.close()

    async def _tested(self, within: float) -> "_Session":
        """A call on a connection that had died unnoticed would look like a lost answer."""
        if (earlier := self._session) and not earlier.closed:
            with contextlib.suppress(Exception):  # As above.
                await earlier.test()
                return earlier
        if (session := self._session) is None or session.closed:
            # A server that is only slow to start gets through in the end.
            if session and session.overran:
                self._handshake_seconds = min(2 * self._handshake_seconds, _MAX_HANDSHAKE_SECONDS)
            self._handshake_seconds = max(self._handshake_seconds, within)
            session = self._session = _Session(
                self._server, self._personal, self._handshake_seconds
            )
        await asyncio.shield(session.opened)
        return session


class _Session:
    """One start of the program, or one session at the URL."""

    def __init__(
        self, server: McpServer, personal: Mapping[str, str] | None, handshake_seconds: float
    ) -> None:
        loop = asyncio.get_running_loop()
        self.opened: asyncio.Future[Client] = loop.create_future()
        self.opened.add_done_callback(asyncio.Future.exception)  # Its caller may have left.
        self.closed = self.overran = False
        self.calls = 0
        self._holding = asyncio.create_task(self._hold(server, personal))
        self._limit = loop.call_later(handshake_seconds, self._end_handshake)
        self.opened.add_done_callback(lambda _: self._limit.cancel())

    async def test(self) -> None:
        if not self.opened.done():
            await asyncio.shield(self.opened)
            return
        try:
            await self.opened.result().list_tools()
        except BaseException:
            if not self.calls:  # Else it may only be busy, and ending it would cut a write short.
                self.close()
            raise

    async def _hold(self, server: McpServer, personal: Mapping[str, str] | None) -> None:
        try:
            async with connected(server, personal) as client:
                self.opened.set_result(client)
                await asyncio.Event().wait()
        except Exception as error:  # Each transport has errors of its own.
            if not self.opened.done():
                self.opened.set_exception(error)
        finally:
            self.closed = True

    def _end_handshake(self) -> None:
        if not self.opened.done():
            self.overran = True
            self.opened.set_exception(TimeoutError())
            self.close()

    def close(self) -> None:
        if not self.closed:  # Cancelling it again would interrupt the ending of the program.
            self.closed = True
            self._holding.cancel()
