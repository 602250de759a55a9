"""A call that is stated by its skill and arguments, so that no sentence is read."""

from skillyard.errors import InvalidRequestError, NotFoundError
from skillyard.replies.wording import Wording
from skillyard.steps.gate import settle
from skillyard.steps.turn import Turn
from skillyard.text.language import languages
from skillyard_protos.v1 import router_pb2 as pb

MAX_ARGUMENT_BYTES = 1_000_000  # A request may have 1 MiB, and its other fields need room.


def stated_call(turn: Turn) -> pb.Command:
    """Nobody `said` it. Its arguments are the executor's to check."""
    request = turn.request
    if request.text or not request.skill:
        raise InvalidRequestError("arguments go with a skill, and in place of a text")
    if (size := request.arguments.ByteSize()) > MAX_ARGUMENT_BYTES:
        raise InvalidRequestError(
            f"the arguments have {size} bytes, with files as base64; the limit is "
            f"{MAX_ARGUMENT_BYTES}"
        )
    if request.language not in ("", *languages()):
        raise InvalidRequestError(f"language must be one of {', '.join(languages())}")
    if (skill := turn.catalog.skill(request.skill)).internal:
        raise NotFoundError(f"there is no skill {skill.id!r}")
    command = pb.Command(
        text=Wording(request.language).name(skill),
        skill=skill.id,
        confidence=1.0,
        call_confidence=1.0,
        arguments=request.arguments,
    )
    settle(command, turn.catalog, pb.REASON_CHOSEN)
    return command
