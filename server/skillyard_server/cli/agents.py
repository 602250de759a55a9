"""`skillyard mcp`, `mount` and `tools`"""

from pathlib import Path

from pydantic import ValidationError

from skillyard import InvalidRequestError
from skillyard_server.agents.definitions import callable_skills, mcp_tool, openai_tools
from skillyard_server.cli.output import show, show_json
from skillyard_server.cli.source import Source
from skillyard_server.cli.terminal import status
from skillyard_server.evaluation.rendering import one_line
from skillyard_skills.pack.bindings import McpServer

_TIMEOUT = 60.0


async def mcp(source: Source, caller: str, roles: list[str]) -> int:
    from skillyard_server.agents.mcp_server import mcp_server  # Needs the extra.

    async with source.backend(executing=True) as backend:
        await mcp_server(backend, caller, roles).run_stdio_async()
    return 0


async def mount(
    file: Path, name: str, command: list[str], url: str | None, headers: list[str]
) -> int:
    """The status is 1 if a tool had to be left out."""
    from skillyard_server.agents.mounting import mount as mount_servers  # Needs the extra.

    added = {}
    if command or url:
        pairs = (header.partition(":") for header in headers)
        fields = dict(url=url, headers={key.strip(): value.strip() for key, _, value in pairs})
        program = dict(command=command[0], args=command[1:], cwd=str(Path.cwd())) if command else {}
        try:
            added[name or file.stem] = McpServer.model_validate({**fields, **program})
        except ValidationError as error:
            raise InvalidRequestError(error.errors()[0]["msg"]) from None
    mounted = await mount_servers(file, added)
    for line in mounted.left_out:
        status.say(f"Left out: {one_line(line)}")
    show(f"{file} holds {len(mounted.tools)} tools. Serve them with --skills {file}.")
    return int(bool(mounted.left_out))


async def tools(source: Source, *, openai: bool) -> int:
    if source.target:
        async with source.client(executing=False, skill=None, timeout=_TIMEOUT) as client:
            skills = callable_skills(await client.skills())
    else:
        skills = callable_skills(source.pack.skills)
    show_json(openai_tools(skills) if openai else {"tools": list(map(mcp_tool, skills))})
    return 0
