"""How large a turn's request may be. The conversation comes from the caller, like all the rest."""

from collections.abc import Iterator, Mapping
from itertools import islice

from google.protobuf.message import Message

from skillyard.errors import InvalidRequestError
from skillyard.text.normalize import MAX_GROWTH
from skillyard_protos.limits import MAX_NAME_LENGTH, MAX_SCOPE_ATTRIBUTES, MAX_TARGETS
from skillyard_protos.v1.router_pb2 import HandleRequest

MAX_ROLES = 100
MAX_REMAINING = 20  # The longest plan has so many steps.
MAX_UNWITHDRAWN = 200  # More than a sentence's commands, each with all of its targets.
MAX_CONVERSATION_PARTS = 10_000


def check_request(request: HandleRequest, max_text_length: int) -> None:
    earlier = request.conversation
    _check("roles", len(request.roles), "items", MAX_ROLES)
    for role in request.roles:
        _check("a role", len(role), "characters", MAX_NAME_LENGTH)
    for name in ("caller", "skill", "now", "session_id"):
        _check(name, len(getattr(request, name)), "characters", MAX_NAME_LENGTH)
    check_scope(request.scope)
    if not request.HasField("conversation"):
        return
    _check("the conversation's remaining", len(earlier.pending.remaining), "items", MAX_REMAINING)
    _check("the conversation's unwithdrawn", len(earlier.unwithdrawn), "items", MAX_UNWITHDRAWN)
    _check("the conversation's paged", len(earlier.paged), "items", MAX_REMAINING + 1)
    waiting = (earlier.pending.command, *earlier.pending.remaining)
    for command in (earlier.subject, earlier.last, *waiting, *earlier.paged):
        longest = max(len(command.text), len(command.said), len(command.rewritten))
        _check("a command of the conversation", longest, "characters", max_text_length + MAX_GROWTH)
        _check(
            "a command of the conversation", len(command.targets.choices), "targets", MAX_TARGETS
        )
    if any(islice(_parts(earlier), MAX_CONVERSATION_PARTS, None)):
        raise InvalidRequestError(
            f"the conversation has more than {MAX_CONVERSATION_PARTS} parts, which is the limit"
        )


def check_scope(scope: Mapping[str, str]) -> None:
    _check("scope", len(scope), "attributes", MAX_SCOPE_ATTRIBUTES)
    for word in (*scope, *scope.values()):
        _check("a part of scope", len(word), "characters", MAX_NAME_LENGTH)


def _check(name: str, count: int, unit: str, limit: int) -> None:
    if count > limit:
        raise InvalidRequestError(f"{name} has {count} {unit}; the limit is {limit}")


def _parts(value: object) -> Iterator[bool]:
    """One for the value, and one for each message, list item and map value in it."""
    yield True
    for field, held in value.ListFields() if isinstance(value, Message) else ():
        if field.is_repeated:
            is_map = field.message_type and field.message_type.GetOptions().map_entry
            for item in held.values() if is_map else held:
                yield from _parts(item)
        elif field.message_type:
            yield from _parts(held)
