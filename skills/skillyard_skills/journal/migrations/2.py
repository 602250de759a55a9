"""Format 2 of the journal: rows are encrypted, and commands and requests are kept too."""

import json

from alembic import op

from skillyard_skills.journal import tables  # Copy them here before they change.
from skillyard_skills.journal.sealing import Seal

revision, down_revision = "2", "1"


def upgrade() -> None:
    db, key, rows = op.get_bind(), op.get_context().opts["journal_key"], []
    old = db.exec_driver_sql("SELECT token_hash, call, expires, outcome FROM confirmations")
    for token_hash, call, expires, outcome in old.all():
        seal = Seal([key], token_hash)
        row = dict(token_hash=seal.row, caller=json.dumps(json.loads(call)[0]), expires=expires)
        rows.append(
            row | dict(call_hash=seal.digest(call), outcome=outcome and seal.encrypt(outcome))
        )
    op.drop_table("confirmations")  # An update would leave the old values on the disk.
    tables.metadata.create_all(db)
    op.bulk_insert(tables.confirmations, rows)
