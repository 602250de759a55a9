"""The journal's tables. Times are seconds since the epoch, and every binary column is sealed."""

import sqlalchemy as sql

FORMAT = 2
KEPT_SECONDS = 7 * 24 * 3600.0  # For all but the record of a write, which is kept for good.

_UNSPENT = sql.text("outcome IS NULL")
metadata = sql.MetaData()

confirmations = sql.Table(
    "confirmations",
    metadata,
    sql.Column("token_hash", sql.String, primary_key=True),
    # As JSON, since PostgreSQL cannot hold a NUL.
    sql.Column("caller", sql.Text, nullable=False),
    sql.Column("call_hash", sql.String, nullable=False),
    sql.Column("expires", sql.Double, nullable=False),
    # A serialized ExecuteResponse; null until the token is spent.
    sql.Column("outcome", sql.LargeBinary),
    # These two are null in rows of format 1.
    sql.Column("command_hash", sql.String),
    sql.Column("flow_hash", sql.String),
    sql.Index("unspent", "expires", sqlite_where=_UNSPENT, postgresql_where=_UNSPENT),
)
commands = sql.Table(
    "commands",
    metadata,
    sql.Column("command_hash", sql.String, primary_key=True),
    # These three are null for a command that was withdrawn.
    sql.Column("caller_hash", sql.String),
    sql.Column("call_hash", sql.String),
    sql.Column("step", sql.LargeBinary),
    # When a call that has no outcome yet should have one.
    sql.Column("due", sql.Double),
    sql.Column("expires", sql.Double, index=True),
)
requests = sql.Table(
    "requests",
    metadata,
    sql.Column("request_hash", sql.String, primary_key=True),
    sql.Column("seed", sql.LargeBinary, nullable=False),
    sql.Column("request", sql.LargeBinary, nullable=False),
    sql.Column("answer", sql.LargeBinary, nullable=False),
    sql.Column("expires", sql.Double, nullable=False, index=True),
)
# One row, by which a journal knows its key.
keys = sql.Table("keys", metadata, sql.Column("key_hash", sql.String, primary_key=True))
