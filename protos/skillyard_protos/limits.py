"""Limits of the API that the pipeline and the executor both hold."""

MAX_NAME_LENGTH = 256
"""Characters in the name of a caller, a role, a skill and the like."""
