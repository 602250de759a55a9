"""`skillyard mcp`, `mount` and `tools`"""

import asyncio
from pathlib import Path
from typing import Annotated

from pydantic import ValidationError
from typer import Argument, Option

from skillyard import InvalidRequestError
from skillyard_server.agents.definitions import callable_skills, mcp_tool, openai_tools
from skillyard_server.app.context import Context
from skillyard_server.cli.command import MODELS, PACK, command
from skillyard_server.cli.flags import Roles
from skillyard_server.cli.output import show, show_json
from skillyard_server.cli.terminal import status
from skillyard_server.evaluation.text import one_line
from skillyard_skills.pack.bindings import McpServer


@command("target", *PACK, *MODELS, stopping_is_normal=True)
async def mcp(
    context: Context,
    caller: Annotated[str, Option(help="The agent's name in traces and handlers.")] = "agent",
    role: Roles = None,
) -> None:
    """Be an MCP server on standard input and output, with the tools find, run and confirm."""
    from skillyard_server.agents.mcp_server import mcp_server  # Needs the extra.

    async with context.backend(executing=True) as backend:
        # Cancelled, it would wait for its next line of input, and so outlive a signal.
        await asyncio.shield(mcp_server(backend, caller, role or []).run_stdio_async())


@command()
async def mount(
    _: Context,
    file: Annotated[Path, Argument(help="The tools file to write or bring up to date.")],
    program: Annotated[list[str] | None, Argument(help="After --, what starts a server.")] = None,
    url: Annotated[str | None, Option(help="Or a running one's address.")] = None,
    header: Annotated[list[str] | None, Option(metavar="'NAME: VALUE'")] = None,
    name: Annotated[str, Option(help="The server's name in the file.")] = "",
) -> int:
    """Turn MCP servers' tools into skills. Exits with 1 if one had to be left out."""
    from skillyard_server.agents.mounting import mount as mount_servers  # Needs the extra.

    added = {}
    if program or url:
        pairs = (each.split(":", 1) if ":" in each else (each, "") for each in header or [])
        fields: dict[str, object] = dict(url=url, headers={k.strip(): v.strip() for k, v in pairs})
        if program:
            fields |= dict(command=program[0], args=program[1:], cwd=str(Path.cwd()))
        try:
            added[name or file.stem] = McpServer.model_validate(fields)
        except ValidationError as error:
            raise InvalidRequestError(error.errors()[0]["msg"]) from None
    mounted = await mount_servers(file, added)
    for line in mounted.left_out:
        status.say(f"Left out: {one_line(line)}")
    show(f"{file} holds {len(mounted.tools)} tools. Serve them with --skills {file}.")
    return int(bool(mounted.left_out))


@command("target", *PACK)
async def tools(
    context: Context, openai: Annotated[bool, Option("--openai/--mcp", help="Which form.")] = False
) -> None:
    """Print the skills as tool definitions."""
    if context.target:
        async with context.client(executing=False) as client:
            skills = callable_skills(await client.skills())
    else:
        skills = callable_skills(context.for_measuring().pack.skills)
    show_json(openai_tools(skills) if openai else {"tools": list(map(mcp_tool, skills))})
