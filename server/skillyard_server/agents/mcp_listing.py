"""Lists the tools of an MCP server."""

import asyncio
import json

from skillyard import UnavailableError
from skillyard_server.agents.definitions import Json
from skillyard_server.agents.offers import Offers, own_marks
from skillyard_server.registry.edits import overlaid
from skillyard_skills.bindings.mcp_transport import cause_of, connected
from skillyard_skills.pack.bindings import McpServer
from skillyard_skills.pack.model import digest
from skillyard_skills.pack.mounts import MOUNT, OWNERS_KEYS

_TIMEOUT = 60.0
_MAX_TOOLS = 10_000


async def mcp_offers(name: str, server: McpServer) -> Offers:
    def origin(listed: Json) -> Json:
        listing = digest(json.dumps(listed, sort_keys=True))
        return {MOUNT: {"server": name, "tool": listed["name"], "listing": listing}}

    return Offers([tool | origin(tool) for tool in await _listed(name, server)], _refreshed)


async def _listed(name: str, server: McpServer) -> list[Json]:
    tools: list[Json] = []
    try:
        async with asyncio.timeout(_TIMEOUT), connected(server) as client:
            cursor = None
            while len(tools) <= _MAX_TOOLS:
                page = await client.list_tools(cursor=cursor)
                unused = {"icons", "meta", "output_schema", "execution"}
                tools += [
                    t.model_dump(by_alias=True, exclude_unset=True, exclude=unused)
                    for t in page.tools
                ]
                if not (cursor := page.next_cursor):
                    return tools
    except TimeoutError as error:
        raise UnavailableError(
            f"the MCP server {name} did not list its tools within {_TIMEOUT:g} s"
        ) from error
    except Exception as error:  # Each transport has errors of its own.
        raise UnavailableError(
            f"the MCP server {name} cannot be listed: {cause_of(error)}"
        ) from error
    raise UnavailableError(f"the MCP server {name} lists more than {_MAX_TOOLS} tools")


def _refreshed(listed: Json, old: Json) -> tuple[Json, list[str]]:
    """While its server lists it as before, whatever differs in the file is the owner's edit."""
    if old.get(MOUNT) == listed[MOUNT]:
        return dict(old), []
    schema = overlaid(listed["inputSchema"], old.get("inputSchema"), own_marks)
    own = {key: old[key] for key in OWNERS_KEYS if key in old}
    return {**listed, **own, "inputSchema": schema}, []
