"""The `skillyard` program. The bare install has it too, so this imports nothing from an extra."""

import sys

_EXTRAS = {"mcp": "mcp", "mcp_types": "mcp", "psycopg": "postgres", "ray": "ray"}


def missing_extra(error: ModuleNotFoundError) -> str:
    module = (error.name or "").partition(".")[0]
    extra = _EXTRAS.get(module, "server")
    either = ", or `gpu` on a machine with one" * (extra == "server")
    return (
        f"skillyard: {module} is missing. Install Skillyard again with the `{extra}` extra{either}."
    )


def main() -> None:
    try:
        from skillyard_server.cli.main import app
    except ModuleNotFoundError as error:
        sys.exit(missing_extra(error))
    app(prog_name="skillyard")
