"""Calls a tool of an MCP server for a skill, over one connection that the server's tools share."""

import asyncio
import contextlib
import os
import threading
from collections.abc import AsyncIterator, Sequence
from functools import cache
from typing import Any

import httpx2
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client import MCPMessage, SendNext
from mcp.client.streamable_http import streamable_http_client

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.skill_pb2 import Parameter
from skillyard_protos.values import from_struct, to_struct, with_integers
from skillyard_skills.executor.http_binding import MAX_ANSWER_BYTES
from skillyard_skills.executor.messages import known_fields
from skillyard_skills.executor.outcomes import FaultError
from skillyard_skills.handler import Call, SkillError, UnreachableError
from skillyard_skills.pack import Entry
from skillyard_skills.pack.bindings import McpBinding, McpServer
from skillyard_skills.pack.placeholders import with_variables

_NOT_STARTED = (types.INVALID_PARAMS, types.METHOD_NOT_FOUND, types.INVALID_REQUEST)
_EXCERPT = 500


@contextlib.asynccontextmanager
async def connected(server: McpServer) -> AsyncIterator[Client]:
    """A program gets only the variables in `env`, beside the few that any needs."""
    server = McpServer.model_validate(with_variables(server.model_dump(), os.environ))
    async with contextlib.AsyncExitStack() as stack:
        transport: Any
        if server.url:
            http = httpx2.AsyncClient(headers=server.headers, trust_env=False, timeout=None)
            transport = streamable_http_client(
                server.url, http_client=await stack.enter_async_context(http)
            )
        else:
            transport = StdioServerParameters(
                command=str(server.command), args=server.args, env=server.env, cwd=server.cwd
            )
        yield await stack.enter_async_context(
            Client(transport, cache=None, validate_tool_results=False, middleware=[_typed_schemas])
        )


async def _typed_schemas(message: MCPMessage[Any], send: SendNext) -> dict[str, Any]:
    """A root `allOf` or `{}` states no type, and for that the SDK would refuse the whole list."""
    result = await send(message)
    for tool in result.get("tools", ()) if message.method == "tools/list" else ():
        if isinstance(tool, dict) and isinstance(schema := tool.get("inputSchema") or {}, dict):
            stated = {keyword: value for keyword, value in schema.items() if value is not None}
            tool["inputSchema"] = stated | {"type": "object"}
    return result


def cause_of(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error) or type(error).__name__


class McpHandler:
    def __init__(self, binding: McpBinding, entry: Entry) -> None:
        with_variables(binding.server.model_dump(), os.environ)  # One that is unset is found now.
        self._tool, self._entry = binding.tool, entry
        self._loop = _loop()
        self._connection = _connection(binding.server.model_dump_json())

    def __call__(self, call: Call, arguments: dict[str, Any]) -> Any:
        inputs = self._entry.skill.inputs
        # Many servers want 7 for a `number`, not 7.0.
        arguments = _with_nulls(inputs, with_integers(inputs, from_struct(to_struct(arguments))))
        calling = self._connection.call(self._tool, arguments, self._entry.policy.timeout)
        result = asyncio.run_coroutine_threadsafe(calling, self._loop).result()
        blocks = (
            b.text if isinstance(b, types.TextContent) else f"[{b.type}]" for b in result.content
        )
        text, structured = "\n".join(blocks), result.structured_content
        if result.is_error:
            raise SkillError(text[:_EXCERPT] or "the tool reported an error")
        if len(result.model_dump_json().encode()) > MAX_ANSWER_BYTES:
            raise FaultError(pb.FAULT_CONTRACT, "the answer is larger than 1 MiB")
        fields = structured if isinstance(structured, dict) else {}
        output = self._entry.rpc.output_type
        return known_fields(output, fields) | known_fields(
            output, dict(text=text, structured=structured)
        )


def _with_nulls(parameters: Sequence[Parameter], value: Any) -> Any:
    """A tool whose schema requires a field that may be null is sent the null."""
    if isinstance(value, list):
        return [_with_nulls(parameters, item) for item in value]
    if not isinstance(value, dict):
        return value
    nulls = {p.name: None for p in parameters if p.rules.default_value.HasField("null_value")}
    inner = {p.name: _with_nulls(p.fields, value[p.name]) for p in parameters if p.name in value}
    return nulls | value | inner


class _Connection:
    """It is opened when first needed, and again after it has broken."""

    def __init__(self, server: McpServer) -> None:
        self._server = server
        self._client: asyncio.Future[Client] | None = None
        self._holding: asyncio.Task[None] | None = None

    async def call(
        self, tool: str, arguments: dict[str, Any], timeout: float
    ) -> types.CallToolResult:
        try:
            async with asyncio.timeout(timeout / 2):  # So that "not sent" can still be said.
                client = await self._tested()
        except Exception as error:  # Each transport has errors of its own.
            name = self._server.command or "the MCP server"
            raise UnreachableError(f"{name}: {cause_of(error)}") from error
        try:
            return await client.call_tool(tool, arguments, timeout)
        except MCPError as error:
            if error.code in _NOT_STARTED:
                raise SkillError(error.message[:_EXCERPT]) from error
            faults = {
                types.CONNECTION_CLOSED: pb.FAULT_ANSWER_LOST,
                types.REQUEST_TIMEOUT: pb.FAULT_TIMEOUT,
            }
            raise FaultError(
                faults.get(error.code, pb.FAULT_CRASH), error.message[:_EXCERPT]
            ) from error

    async def _tested(self) -> Client:
        """A call on a connection that had died unnoticed would look like a lost answer."""
        if (earlier := self._client) is not None:
            try:
                await (client := await asyncio.shield(earlier)).list_tools()
                return client
            except Exception:  # As above.
                if earlier is self._client and self._holding:
                    self._holding.cancel()
                    self._client = None
        if self._client is None:
            self._client = asyncio.get_running_loop().create_future()
            self._holding = asyncio.create_task(self._hold(self._client))
        return await asyncio.shield(self._client)

    async def _hold(self, opened: "asyncio.Future[Client]") -> None:
        try:
            async with connected(self._server) as client:
                opened.set_result(client)
                await asyncio.Event().wait()
        except Exception as error:  # As above.
            if not opened.done():
                opened.set_exception(error)


@cache
def _connection(server: str) -> _Connection:
    return _Connection(McpServer.model_validate_json(server))


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="mcp", daemon=True).start()
    return loop
