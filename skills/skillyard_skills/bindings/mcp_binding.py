"""Calls a tool of an MCP server for a skill, over one connection that the server's tools share.

Where a header names the caller, each call has a connection of its own instead.
"""

import asyncio
import os
from typing import Any

from mcp import Client, MCPError, types
from pydantic import ValidationError

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_READ
from skillyard_protos.values import from_struct, to_struct, with_integers
from skillyard_skills.bindings.answers import MAX_ANSWER_BYTES, from_json
from skillyard_skills.bindings.background import background_loop
from skillyard_skills.bindings.caller import filled_headers
from skillyard_skills.bindings.handler import Call, SkillError, UnreachableError
from skillyard_skills.bindings.mcp_connection import Connection, connection_to
from skillyard_skills.bindings.nulls import with_nulls
from skillyard_skills.bindings.outcomes import FaultError, LateRefusalError
from skillyard_skills.bindings.secrets import masked
from skillyard_skills.pack import Entry
from skillyard_skills.pack.bindings import McpBinding
from skillyard_skills.pack.placeholders import OF_THE_CALLER, Pattern, with_variables

# The SDKs use these codes too for what a tool raises halfway, and for an answer that they reject.
_REFUSALS = (types.INVALID_PARAMS, types.METHOD_NOT_FOUND, types.INVALID_REQUEST)
_FAULTS = {types.CONNECTION_CLOSED: pb.FAULT_ANSWER_LOST, types.REQUEST_TIMEOUT: pb.FAULT_TIMEOUT}
_EXCERPT = 500


class McpHandler:
    def __init__(self, binding: McpBinding, entry: Entry) -> None:
        if not binding.disabled:  # A variable that is unset is found now.
            with_variables(binding.server.model_dump(), os.environ)
        personal = {} if binding.disabled else binding.server.personal_headers
        self._personal = {name: Pattern.header(text, os.environ) for name, text in personal.items()}
        for field in (field for header in self._personal.values() for field in header.fields):
            if not OF_THE_CALLER.fullmatch(field):
                raise ValueError(f"an MCP server's header can name the caller, and not {field!r}")
        self._server = binding.server
        self._tool, self._entry = binding.tool, entry
        self._reads = entry.skill.effect == EFFECT_READ
        self._loop = background_loop("mcp")
        self._connection = connection_to(binding.server.model_dump_json())

    def __call__(self, call: Call, arguments: dict[str, Any]) -> Any:
        inputs = self._entry.skill.inputs
        # Many servers want 7 for a `number`, not 7.0.
        arguments = with_nulls(inputs, with_integers(inputs, from_struct(to_struct(arguments))))
        personal = filled_headers(self._personal, call, {})
        connection = Connection(self._server, personal) if personal else self._connection
        try:
            calling = self._call(connection, arguments)
            result = asyncio.run_coroutine_threadsafe(calling, self._loop).result()
        finally:
            if personal:
                self._loop.call_soon_threadsafe(connection.close)
        blocks = (
            b.text if isinstance(b, types.TextContent) else f"[{b.type}]" for b in result.content
        )
        text, structured = "\n".join(blocks), result.structured_content
        if result.is_error:
            raise LateRefusalError(masked(text)[:_EXCERPT] or "the tool reported an error")
        if len(result.model_dump_json().encode()) > MAX_ANSWER_BYTES:
            raise FaultError(pb.FAULT_CONTRACT, "the answer is larger than 1 MiB")
        whole = dict(text=text, structured=structured)
        return from_json(self._entry, structured, whole, arguments=arguments, done=True)

    async def _call(
        self, connection: Connection, arguments: dict[str, Any]
    ) -> types.CallToolResult:
        timeout, sent = self._entry.policy.timeout, False
        try:
            # Connecting ends well before the attempt does, which leaves the tool its time.
            async with asyncio.timeout(timeout), connection.client(timeout / 2) as client:
                unlisted = not self._reads and await self._is_unlisted(client)
                sent = True
                return await self._send(client, arguments)
        except TimeoutError as error:
            if not sent:
                raise UnreachableError(f"no list of tools within {timeout:g} s") from error
            raise FaultError(pb.FAULT_TIMEOUT, f"no answer within {timeout:g} s") from error
        except ValidationError as error:
            cause = f"the answer is not a tool's result: {error.errors()[0]['input']!r}"
            raise FaultError(pb.FAULT_CONTRACT, masked(cause)[:_EXCERPT]) from error
        except MCPError as error:
            said = masked(error.message)[:_EXCERPT]
            if error.code in _REFUSALS:
                raise (SkillError if unlisted else LateRefusalError)(said) from error
            raise FaultError(_FAULTS.get(error.code, pb.FAULT_CRASH), said) from error

    async def _is_unlisted(self, client: Client) -> bool:
        """The SDK also learns from the list which arguments the tool wants as headers."""
        try:
            page = await client.list_tools()
            while all(tool.name != self._tool for tool in page.tools):
                if not page.next_cursor:
                    return True
                page = await client.list_tools(cursor=page.next_cursor)
        except (MCPError, ValidationError) as error:  # Only the list may be at fault.
            if isinstance(error, MCPError) and error.code == types.CONNECTION_CLOSED:
                raise UnreachableError(error.message) from error
        return False

    async def _send(self, client: Client, arguments: dict[str, Any]) -> types.CallToolResult:
        """`Client` sends a call again when its server asks for that. Its session never does."""
        if self._reads:
            return await client.call_tool(self._tool, arguments)
        result = await client.session.call_tool(self._tool, arguments, allow_input_required=True)
        if not isinstance(result, types.CallToolResult):
            raise FaultError(pb.FAULT_CONTRACT, "the tool stopped, and asks to be called again")
        return result
