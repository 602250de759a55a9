"""What a skill's Python function receives, and how it reports a failure."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from skillyard_skills.entities.table import Table


@dataclass(frozen=True)
class Call:
    """A handler's first argument. The request's fields follow as keywords."""

    caller: str
    now: datetime
    data_dir: Path
    """A folder for the pack's own state."""
    trace_id: str = ""
    """For the handler's own logs."""
    tables: Mapping[str, Table] = field(default_factory=dict)
    """The entity tables now in service: `call.tables["device"].rows[device].name`."""
    roles: Collection[str] = ()
    attributes: Mapping[str, str] = field(default_factory=dict)
    """Those on the caller's token, which no request can change."""
    credentials: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Those on the caller's token, for signing in to a system as that person."""
    progress: Callable[..., None] = lambda fraction=None, note="": None
    """`call.progress(0.4, "华东")` says how far a job is. Once its caller has cancelled it, this
    raises `concurrent.futures.CancelledError`."""


@dataclass(frozen=True)
class File:
    """The value of a `skillyard.v1.File` field, in a handler's arguments and in its response."""

    name: str
    content: bytes = field(repr=False)
    media_type: str = ""
    """By default, that of the name's extension."""


Handler = Callable[[Call, dict[str, Any]], Any]


class Incomplete(dict[str, Any]):
    """A response whose list the system has more of."""


class SkillError(Exception):
    """The skill did not do its job, and changed nothing.

    The message is a key of the card's `failures`, or else is shown as it is.
    """


class UnreachableError(Exception):
    """The system behind the skill could not be reached, and nothing was sent to it.

    Unlike a `SkillError`, it is retried, counts against the breaker and leads to the fallback.
    """
