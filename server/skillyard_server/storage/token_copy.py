"""A copy of the tokens' table, for a `restore` that cannot read the registry."""

import contextlib
import json
from pathlib import Path
from typing import Any

from skillyard_server.storage.database import Database
from skillyard_skills.storage.private_files import atomic_write, locked

TOKEN_COPY = "tokens.json"

TokenRows = dict[str, dict[str, Any]]
"""By the token's hash."""


def token_rows(database: Database) -> TokenRows:
    with database.reading() as db:
        return {row.hash: row._asdict() for row in db.execute(database.tables["tokens"].select())}


def copy_tokens(database: Database, folder: Path) -> None:
    """A copy that cannot be renewed is removed, or it would vouch for a revoked token."""
    path = folder / TOKEN_COPY
    with contextlib.suppress(OSError), locked(folder):
        rows = token_rows(database)
        if rows != copied_tokens(folder):
            path.unlink(missing_ok=True)
            with atomic_write(path) as draft:
                draft.write_text(json.dumps(rows))


def copied_tokens(folder: Path) -> TokenRows | None:
    try:
        rows: TokenRows = json.loads((folder / TOKEN_COPY).read_bytes())
    except (OSError, ValueError):
        return None
    return rows
