"""What a server tells its executor, one line of JSON at a time on the executor's standard input."""

from pydantic import BaseModel, TypeAdapter

from skillyard_skills.access.tokens import Keyring

KEYRING = TypeAdapter(Keyring)
"""The tokens travel as JSON too, apart from the releases."""


class ReleaseFiles(BaseModel):
    files: dict[str, str]
    code: int = 0
    """Counts reloads. For a number that it has not seen, the executor reads its folder again."""


class ReleaseSet(BaseModel):
    releases: dict[str, ReleaseFiles]
    """By id: those in force, those just replaced, and one that is about to be published."""
    in_force: list[str]
    """The stable release, then any canary."""
