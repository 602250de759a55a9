"""Gives a turn its id, and hands its trace to whoever keeps traces."""

import re
import secrets
import time
from collections.abc import Awaitable, Callable

from skillyard.errors import InvalidRequestError, SkillyardError
from skillyard_protos.v1.router_pb2 import HandleRequest, HandleResponse
from skillyard_protos.v1.trace_pb2 import Trace

Record = Callable[[Trace], Awaitable[None]]

_LEFT_OUT, _MAX_ARGUMENT_BYTES = "[left out]", 1 << 14
_ID = re.compile(r"(?!0+$)[0-9a-f]{32}")


def trace_id(stated: str) -> str:
    if stated and not _ID.fullmatch(stated):
        raise InvalidRequestError("trace_id is not 32 lower-case hexadecimal digits")
    return stated or secrets.token_hex(16)


def _leave_out_copies(trace: Trace) -> None:
    """What its commands and its reply hold too, where they are redacted; and files' contents."""
    request, response = trace.request, trace.response
    request.arguments.fields.clear()
    response.ClearField("parts")
    commands = [*response.commands, *response.dropped]
    for conversation in (request.conversation, response.conversation):
        if conversation.result.text:
            conversation.result.text = _LEFT_OUT
        commands += [conversation.pending.command, conversation.subject, conversation.last]
    for command in commands:
        if command.tracking.reason:
            command.tracking.reason = _LEFT_OUT
        for value in command.arguments.fields.values():
            if (size := value.ByteSize()) > _MAX_ARGUMENT_BYTES:
                value.string_value = f"[{size} bytes]"


async def traced(
    request: HandleRequest, release: str, work: Awaitable[HandleResponse], record: Record
) -> HandleResponse:
    began = time.time_ns()

    def trace(response: HandleResponse, error: str = "") -> Trace:
        made = Trace(id=request.trace_id, request=request, response=response, error=error)
        _leave_out_copies(made)
        made.start_time.FromNanoseconds(began)
        made.duration.FromNanoseconds(max(time.time_ns() - began, 0))
        return made

    try:
        response = await work
    except SkillyardError as error:
        await record(trace(HandleResponse(release=release), f"{error.refusal.cause.name}: {error}"))
        raise
    await record(trace(response))
    return response
