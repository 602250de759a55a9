"""Format 3 of the journal: approvals, jobs, files and the audit."""

from alembic import op

from skillyard_skills.journal import tables  # Copy them here before they change.

revision, down_revision = "3", "2"


def upgrade() -> None:
    tables.metadata.create_all(op.get_bind())
