"""`skillyard mcp` and `tools`"""

import asyncio
from typing import Annotated

from typer import Option

from skillyard_server.agents.definitions import callable_skills, mcp_tool, openai_tools
from skillyard_server.app.context import Context
from skillyard_server.cli.command import MODELS, PACK, command
from skillyard_server.cli.flags import Roles
from skillyard_server.cli.output import show_json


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
