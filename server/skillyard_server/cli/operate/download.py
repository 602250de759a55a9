"""`skillyard download`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from skillyard_server.cli.flags import Caller
from skillyard_server.cli.operate.operator import Operator, operation
from skillyard_server.cli.output import json_of
from skillyard_server.cli.saving import free_path, new_file
from skillyard_server.results.files import whole_file


@operation
async def download(
    operator: Operator,
    file: Annotated[str, Argument(metavar="ID", help="The file's id, as the reply gives it.")],
    to: Annotated[Path, Option(help="A folder, or the name of a new file.")] = Path(),
    caller: Caller = "",
) -> None:
    """Save a file that a skill returned to you, and print its path. It never overwrites."""
    await operator.reach_executor()
    found = await whole_file(operator.call, file, caller)
    path = free_path(to, found.name) if to.is_dir() else to
    with new_file(path) as saved:
        saved.write(found.content)
    about = {name: value for name, value in json_of(found).items() if name != "content"}
    operator.show_value(about | {"path": str(path)}, str(path))
