"""Format 2 of the registry: feedback carries true arguments."""

from alembic import op
from sqlalchemy import Column, Text

revision, down_revision = "2", "1"


def upgrade() -> None:
    # JSON as text, so that null means only "not known" and every database keeps every digit.
    op.add_column("feedback", Column("arguments", Text))
    op.add_column("feedback", Column("now", Text, server_default=""))  # ISO 8601.
