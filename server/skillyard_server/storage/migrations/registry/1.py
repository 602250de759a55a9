"""Format 1 of the registry. Times are seconds since the epoch."""

import uuid

from alembic import op
from sqlalchemy import JSON, Column, Double, Integer, LargeBinary, Text

revision, down_revision = "1", None


def upgrade() -> None:
    state = op.create_table(
        "state",  # One row.
        Column("id", Text, primary_key=True),
        Column("revision", Integer),  # Counts the changes that servers must take up.
        Column("stable", Integer),
        Column("canary", Integer),
        Column("percent", Integer),
        Column("code", Integer),  # Counts reloads of the folder.
        Column("pack", Text),  # Its name.
        Column("path", Text),  # Of the folder.
        Column("folder", JSON),  # The digest of each file as it was last taken from there.
        Column("refused", JSON),  # "DIGEST PATH" of files that were blocked or taken back.
    )
    zeros = dict.fromkeys(["revision", "stable", "canary", "percent", "code"], 0)
    op.bulk_insert(
        state,
        [{"id": uuid.uuid4().hex, "pack": "", "path": "", "folder": {}, "refused": [], **zeros}],
    )
    op.create_table("texts", Column("digest", Text, primary_key=True), Column("text", Text))
    op.create_table(
        "releases",
        Column("number", Integer, primary_key=True),
        Column("about", LargeBinary),  # A skillyard.v1.Release.
        Column("files", JSON),  # Pairs of a path and a digest, in order.
        Column("cards", JSON),  # The digest of each skill's card.
        Column("models", JSON),
    )
    op.create_table(
        "versions",
        Column("skill", Text, primary_key=True),
        Column("version", Integer, primary_key=True),
        Column("digest", Text),
        Column("release", Integer),
    )
    op.create_table(
        "events",
        Column("id", Integer, primary_key=True),
        Column("time", Double),
        Column("author", Text),
        Column("action", Text),
        Column("release", Integer),
        Column("detail", Text),
    )
    op.create_table(
        "tokens",
        Column("hash", Text, primary_key=True),
        Column("name", Text),
        Column("roles", JSON),
        Column("created", Double),
        Column("revoked", Double),
    )
    op.create_table(
        "feedback",
        Column("id", Integer, primary_key=True),
        Column("time", Double),
        Column("kind", Text),
        Column("text", Text),
        Column("skill", Text),  # Null while it is not known, and empty for no skill.
        Column("predicted", Text),
        Column("confidence", Double),
        Column("state", Text, index=True),
        Column("reviewed", Double),
        Column("caller", Text),
        Column("trace_id", Text, index=True),
        Column("release", Integer),
        Column("note", Text),
    )
    op.create_table(
        "servers",
        Column("host", Text, primary_key=True),
        Column("pid", Integer, primary_key=True),
        Column("address", Text),
        Column("path", Text),
        Column("revision", Integer),  # The latest that it and its executor have taken up.
        Column("seen", Double),
    )
