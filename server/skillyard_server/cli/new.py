"""`skillyard new`"""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument

from skillyard_server.app.context import Context
from skillyard_server.cli.command import command
from skillyard_server.cli.output import show
from skillyard_skills.pack.scaffold import scaffold


@command()
async def new(_: Context, folder: Annotated[Path, Argument(help="A new or empty folder.")]) -> None:
    """Write a small working pack, to put your own skills in."""
    scaffold(folder)
    show(f"Wrote a pack of two skills to {folder}. Try it:")
    show(f"  skillyard ask 把1号烘箱调到120度 --skills {shlex.quote(str(folder))}")
