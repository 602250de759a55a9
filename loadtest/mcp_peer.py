"""An MCP server that lists the tools in the files named, seven a page, and echoes each call."""

import asyncio
import json
import os
import sys
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

PAGE = 7
TOOLS = [tool for name in sys.argv[1:] for tool in json.loads(Path(name).read_bytes())["tools"]]


async def list_tools(_: Any, params: types.PaginatedRequestParams | None) -> types.ListToolsResult:
    first = int(params.cursor) if params and params.cursor else 0
    page = [
        types.Tool.model_validate(tool | {"outputSchema": None}) for tool in TOOLS[first:][:PAGE]
    ]
    return types.ListToolsResult(
        tools=page, next_cursor=str(first + PAGE) if TOOLS[first + PAGE :] else None
    )


async def call_tool(_: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
    if params.name == "vanish":
        os._exit(1)
    text = json.dumps(
        [params.name, params.arguments, os.environ.get("GREETING")], ensure_ascii=False
    )
    content: list[types.ContentBlock] = [types.TextContent(type="text", text=text)]
    return types.CallToolResult(
        content=content, structured_content={"pid": os.getpid()}, is_error=params.name == "refuse"
    )


async def main() -> None:
    server = Server("peer", on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as (read, write):
        await server.run(read, write, server.create_initialization_options())


asyncio.run(main())
