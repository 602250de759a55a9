"""What the dialogue makes of a turn."""

from collections.abc import Sequence
from dataclasses import dataclass

from skillyard_protos.v1 import router_pb2 as pb


@dataclass(frozen=True)
class Action:
    """What to do this turn."""

    commands: Sequence[pb.Command]
    tokens: Sequence[str] = ()
    """They confirm the first command, one for each of its targets."""
    dropped: Sequence[pb.Command] = ()
    not_undone: pb.Command | None = None
    """A write that has run, and that the speaker now corrects or cancels."""
    ends: bool = False
    """The commands are those that were waiting, declined."""
    repeats: bool = False
    """The words were not understood, and the question is asked again."""
