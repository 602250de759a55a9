"""Says which extra to install for a missing module."""

_EXTRAS = {"mcp": "mcp", "mcp_types": "mcp", "psycopg": "postgres", "ray": "ray"}


def missing_extra(error: ModuleNotFoundError) -> str:
    module = (error.name or "").partition(".")[0]
    extra = _EXTRAS.get(module, "server")
    either = ", or `gpu` on a machine with one" * (extra == "server")
    return (
        f"skillyard: {module} is missing. Install Skillyard again with the `{extra}` extra{either}."
    )
