"""What a server tells its executor, one line of JSON at a time on the executor's standard input."""

from pydantic import BaseModel, TypeAdapter

from skillyard_skills.access.tokens import Keyring
from skillyard_skills.entities.table import Table

CONFIRMATION_SECONDS = 300.0
KEYRING = TypeAdapter(Keyring)
"""The tokens travel as JSON too, apart from the releases."""
TABLE = b"table "


class ReleaseFiles(BaseModel):
    files: dict[str, str]
    code: int = 0
    """Counts reloads. For a number that it has not seen, the executor reads its folder again."""


class ReleaseSet(BaseModel):
    releases: dict[str, ReleaseFiles]
    """By id: those in force, those just replaced, and one that is about to be published."""
    in_force: list[str]
    """The stable release, then any canary."""


def table_line(entity: str, table: Table) -> str:
    return f"{TABLE.decode()}{entity} {table.encode().decode()}"


def table_in(line: bytes) -> tuple[str, Table]:
    _, entity, rows = line.split(b" ", 2)
    return entity.decode(), Table.decode(rows)
