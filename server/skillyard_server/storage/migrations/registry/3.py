"""Format 3 of the registry: entity tables, and a scope for each token."""

from alembic import op
from sqlalchemy import JSON, Column, Double, Integer, LargeBinary, Text

revision, down_revision = "3", "2"


def upgrade() -> None:
    op.add_column("tokens", Column("scope", JSON))
    op.create_table(
        "entities",
        Column("entity", Text, primary_key=True),
        Column("digest", Text),  # Of the rows. Empty while there are none.
        Column("size", Integer),
        Column("updated", Double),
        Column("author", Text),
        Column("file", Text),  # The digests of the pack's file and of its rows, as last taken.
        Column("file_error", Text),
        Column("refresh_began", Double),
        Column("refresh_error", Text),
        Column("content", LargeBinary),  # The rows, as JSON through zlib.
    )
    op.create_table(
        "uploads",
        Column("digest", Text, primary_key=True),
        Column("time", Double),
        Column("content", LargeBinary),
    )
