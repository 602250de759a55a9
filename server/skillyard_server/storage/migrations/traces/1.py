"""Format 1 of the traces. A search scans the narrow table, and never the bodies."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, LargeBinary, Text

revision, down_revision = "1", None

_SERIAL = BigInteger().with_variant(Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "traces",
        Column("serial", _SERIAL, primary_key=True),
        Column("id", Text, index=True),
        Column("time", Double),  # Seconds since the epoch.
        Column("caller", Text),
        Column("release", Integer),
        Column("text", Text),
        Column("folded", Text),  # The text as searches see it; null where that is the same.
        Column("routed", Boolean),  # False for the answer to a question.
        Column("skill", Text),
        Column("decision", Text),
        Column("outcome", Text),
        Column("confidence", Double),
        Column("milliseconds", Double),
    )
    op.create_table(
        "trace_bodies",
        Column("serial", _SERIAL, primary_key=True, autoincrement=False),
        Column("body", LargeBinary),  # A skillyard.v1.Trace, in zlib's format.
    )
