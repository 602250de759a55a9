"""The `skillyard` program. The bare install has it too, so this imports nothing from an extra."""

import sys

from skillyard_server.cli.extras import missing_extra


def main() -> None:
    try:
        from skillyard_server.cli.main import app
    except ModuleNotFoundError as error:
        sys.exit(missing_extra(error))
    app(prog_name="skillyard")
