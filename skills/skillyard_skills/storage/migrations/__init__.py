"""Migrates the journal and the server's stores with Alembic. Each has a folder of scripts."""

from pathlib import Path

import sqlalchemy as sql


def upgrade(db: sql.Connection, scripts: Path, kind: str, stamp: int = 0, **options: bytes) -> None:
    """Starts at the format `stamp`, or else at the one in `KIND_format`. Scripts see `options`."""
    from alembic import command, config  # Slow to import, and seldom needed.

    attributes = {"connection": db, "version_table": f"{kind}_format", **options}
    alembic = config.Config(attributes=attributes)
    for option, value in {
        "script_location": Path(__file__).parent,
        "version_locations": scripts,
        "path_separator": "newline",
    }.items():
        alembic.set_main_option(option, str(value).replace("%", "%%"))
    if stamp:
        command.stamp(alembic, str(stamp))
    command.upgrade(alembic, "head")
