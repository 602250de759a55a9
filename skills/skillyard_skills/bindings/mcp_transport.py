"""Opens a client on an MCP server: a program that it starts, or a URL."""

import asyncio
import contextlib
import json
import os
import shutil
import sys
from collections.abc import AsyncIterator, Mapping
from pathlib import Path
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client import MCPMessage, SendNext
from mcp.client.streamable_http import streamable_http_client

from skillyard_skills.bindings import watchdog
from skillyard_skills.bindings.http_sender import user_agent
from skillyard_skills.pack.bindings import McpServer
from skillyard_skills.pack.placeholders import with_variables

_CLOSE_SECONDS = 2.0


@contextlib.asynccontextmanager
async def connected(
    server: McpServer, personal: Mapping[str, str] | None = None
) -> AsyncIterator[Client]:
    """`personal` has the headers that name a caller, filled in. Without one they are left out.

    The caller bounds the handshake. Leaving takes a few seconds at most.
    """
    shared = server.model_dump(exclude={"headers": set(server.personal_headers)})
    server = McpServer.model_validate(with_variables(shared, os.environ))
    async with contextlib.AsyncExitStack() as stack:
        transport: Any
        if server.url:
            http = _HttpClient(
                headers={"User-Agent": user_agent()},
                verify=httpx2.create_ssl_context(),
                trust_env=False,
                timeout=None,
            )
            http.headers.update({**server.headers, **(personal or {})})
            transport = streamable_http_client(
                server.url, http_client=await stack.enter_async_context(http)
            )
        else:
            transport = _program(server)
        yield await stack.enter_async_context(
            Client(transport, cache=None, validate_tool_results=False, middleware=[_typed_schemas])
        )


def cause_of(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error) or type(error).__name__


def _program(server: McpServer) -> StdioServerParameters:
    """It gets only the variables in `env`, beside the few that any program needs."""
    command = str(server.command)
    located = str(Path(server.cwd or "", command).absolute()) if os.sep in command else command
    if not shutil.which(located, path=server.env.get("PATH")):
        raise FileNotFoundError(f"there is no program {command}")
    arguments = ["-I", "-S", watchdog.__file__, str(os.getpid()), command, *server.args]
    return StdioServerParameters(
        command=sys.executable, args=arguments, env=server.env, cwd=server.cwd
    )


class _HttpClient(httpx2.AsyncClient):
    """The SDK would post a call again where it is redirected, and wait for good to end a session.

    A call goes straight to where the handshake was led, and no further.
    """

    _endpoint: httpx2.URL | None = None

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        if request.method == "DELETE":
            options["stream"] = False
            async with asyncio.timeout(_CLOSE_SECONDS):
                return await super().send(request, **options)
        posts = request.method == "POST"
        calls = posts and json.loads(await request.aread()).get("method") == "tools/call"
        if calls and self._endpoint:
            request.url = self._endpoint
        response = await super().send(request, **options)
        if calls:
            response.next_request = None
        elif posts and response.is_success:
            self._endpoint = request.url
        return response


async def _typed_schemas(message: MCPMessage[Any], send: SendNext) -> dict[str, Any]:
    """A root `allOf` or `{}` states no type, and for that the SDK would refuse the whole list."""
    result = await send(message)
    for tool in result.get("tools", ()) if message.method == "tools/list" else ():
        if isinstance(tool, dict) and isinstance(schema := tool.get("inputSchema") or {}, dict):
            stated = {keyword: value for keyword, value in schema.items() if value is not None}
            tool["inputSchema"] = stated | {"type": "object"}
    return result
