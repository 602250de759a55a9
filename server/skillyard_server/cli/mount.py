"""`skillyard mount`"""

from pathlib import Path
from typing import Annotated, Any

from pydantic import ValidationError
from typer import Argument, Option

from skillyard import InvalidRequestError
from skillyard_server.app.context import Context
from skillyard_server.cli.command import command
from skillyard_server.cli.output import show
from skillyard_server.cli.terminal import status
from skillyard_server.evaluation.text import one_line
from skillyard_skills.pack import load_pack
from skillyard_skills.pack.bindings import McpServer


@command("data_dir", "config")
async def mount(
    context: Context,
    file: Annotated[Path, Argument(help="The tools file to write or bring up to date.")],
    program: Annotated[
        list[str] | None, Argument(help="After --, what starts an MCP server.")
    ] = None,
    openapi: Annotated[
        str | None, Option(metavar="SPEC", help="An HTTP API's description: a file or a URL.")
    ] = None,
    url: Annotated[
        str | None, Option(help="What the API's paths follow, or an MCP server's address.")
    ] = None,
    only: Annotated[
        list[str] | None, Option(help="A tag, path or name of operations to take; * is any text.")
    ] = None,
    header: Annotated[list[str] | None, Option(metavar="'NAME: VALUE'")] = None,
    name: Annotated[str, Option(help="The system's name in the file.")] = "",
) -> int:
    """Turn an HTTP API's operations or an MCP server's tools into skills.

    Exits with 1 if one had to be left out.
    """
    from skillyard_server.agents.mounting import mount as mount_systems  # Slow to import.
    from skillyard_server.agents.mounting import names_an_api
    from skillyard_server.agents.openapi.description import seen_from
    from skillyard_server.app.breakage import broken_releases

    name, added = name or file.stem, dict[str, McpServer | dict[str, Any]]()
    pairs = (each.partition(":") for each in header or [])
    fields: dict[str, Any] = dict(url=url, headers={k.strip(): v.strip() for k, _, v in pairs})
    if openapi or names_an_api(file, name):
        if program:
            raise InvalidRequestError("an API has --url, and no command")
        stated = {"openapi": openapi and seen_from(file, openapi), "only": only} | fields
        added[name] = {key: value for key, value in stated.items() if value}
    elif only:
        raise InvalidRequestError("--only chooses operations: give --openapi, or an API's --name")
    elif program or url:
        if program:
            fields |= dict(command=program[0], args=program[1:], cwd=str(Path.cwd()))
        try:
            added[name] = McpServer.model_validate(fields)
        except ValidationError as error:
            raise InvalidRequestError(error.errors()[0]["msg"]) from None
    mounted = await mount_systems(file, added)
    for line in (*(f"Left out: {line}" for line in mounted.left_out), *mounted.notes):
        status.say(one_line(line))
    for line in broken_releases(context.settings, load_pack(file)) if mounted.tools else ():
        status.say(one_line(line))
    show(f"{file} holds {len(mounted.tools)} tools. Serve them with --skills {file}.")
    return int(bool(mounted.left_out))
