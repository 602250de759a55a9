"""Format 1 of the sessions. Times are seconds since the epoch, and binary columns are sealed."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, LargeBinary, Text

revision, down_revision = "1", None

_SERIAL = BigInteger().with_variant(Integer, "sqlite")


def upgrade() -> None:
    for leased in ("sessions", "chat_writes"):
        op.create_table(
            leased,
            Column("digest", Text, primary_key=True),
            Column("principal", Text),
            Column("expires", Double, index=True),
            Column("holder", Text),  # Null between turns.
            Column("held_until", Double),
            Column("body", LargeBinary),
        )
    op.create_table(
        "chat_exchanges",
        Column("serial", _SERIAL, primary_key=True),
        Column("principal", Text),
        Column("expires", Double, index=True),
        # These three are keyed digests. A question is a reply without its number, or else null.
        Column("caller", Text),
        Column("reply", Text),
        Column("question", Text),
        Column("number", Integer),
        Column("continued", Boolean),  # Whether a message has followed it.
        Column("outline", LargeBinary),
        Column("conversation", LargeBinary),
    )
    for column in ("caller", "reply", "question"):
        op.create_index(f"chat_exchanges_by_{column}", "chat_exchanges", [column, "serial"])
    for bounded in ("sessions", "chat_exchanges"):
        op.create_index(f"{bounded}_by_principal", bounded, ["principal", "expires"])
