"""Format 4 of the registry: each token's credentials, encrypted under the token."""

from alembic import op
from sqlalchemy import JSON, Column

revision, down_revision = "4", "3"


def upgrade() -> None:
    op.add_column("tokens", Column("credentials", JSON))
