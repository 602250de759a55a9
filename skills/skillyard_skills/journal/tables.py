"""The journal's tables. Times are seconds since the epoch, and every binary column is sealed.

A `moment` is in nanoseconds, and orders rows.
"""

import sqlalchemy as sql

FORMAT = 3
PER_TOKEN = 10
"""A token can state any caller, so all of its callers together get this many times one's limit."""
KEPT_SECONDS = 7 * 24 * 3600.0  # For reads, withdrawals, requests and files.

_UNSPENT = sql.text("outcome IS NULL")
_PRIVATE = sql.text("private IS NOT NULL")
_ROW_NUMBER = sql.BigInteger().with_variant(sql.Integer, "sqlite")  # SQLite's own key has 64 bits.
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
# Approvals and jobs.
deferred = sql.Table(
    "deferred",
    metadata,
    sql.Column("id", sql.String, primary_key=True),
    # A hash of the pack's name and the kind of record.
    sql.Column("list", sql.String, nullable=False),
    sql.Column("moment", sql.BigInteger, nullable=False),
    sql.Column("caller_hash", sql.String, nullable=False, index=True),
    sql.Column("token_hash", sql.String, nullable=False, index=True),
    sql.Column("role_hash", sql.String, nullable=False),
    sql.Column("open", sql.Boolean, nullable=False),
    sql.Column("due", sql.Double, nullable=False, index=True),
    sql.Column("private", sql.LargeBinary),
    sql.Column("record", sql.LargeBinary, nullable=False),
    sql.Index("listed", "list", "moment"),
    sql.Index("unerased", "due", sqlite_where=_PRIVATE, postgresql_where=_PRIVATE),
)
# A row for each MiB of a file.
files = sql.Table(
    "files",
    metadata,
    sql.Column("file_hash", sql.String, primary_key=True),
    sql.Column("part", sql.Integer, primary_key=True),
    sql.Column("caller_hash", sql.String, nullable=False, index=True),
    sql.Column("token_hash", sql.String, nullable=False, index=True),
    sql.Column("size", sql.Integer, nullable=False),
    sql.Column("expires", sql.Double, nullable=False, index=True),
    sql.Column("content", sql.LargeBinary, nullable=False),
)
audit = sql.Table(
    "audit",
    metadata,
    sql.Column("moment", _ROW_NUMBER, primary_key=True, autoincrement=False),
    sql.Column("record", sql.LargeBinary, nullable=False),
    # Its rows of `audit_terms`, packed and not sealed, so that a backup can do without that table.
    sql.Column("terms", sql.LargeBinary, nullable=False),
)
audit_terms = sql.Table(
    "audit_terms",
    metadata,
    sql.Column("term", sql.BigInteger, primary_key=True),
    sql.Column("moment", sql.BigInteger, primary_key=True),
    sqlite_with_rowid=False,
)
# One row, by which a journal knows its key.
keys = sql.Table("keys", metadata, sql.Column("key_hash", sql.String, primary_key=True))
