"""Format 1 of the journal, which only 0.1.0 creates: confirmations, in clear."""

revision, down_revision = "1", None
