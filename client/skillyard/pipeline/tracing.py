"""Gives a turn its id, and hands its trace to whoever keeps traces."""

import re
import secrets
import time
from collections.abc import Awaitable, Callable

from skillyard.errors import InvalidRequestError, SkillyardError
from skillyard_protos.v1.router_pb2 import HandleRequest, HandleResponse
from skillyard_protos.v1.trace_pb2 import Trace

Record = Callable[[Trace], Awaitable[None]]

_ID = re.compile(r"(?!0+$)[0-9a-f]{32}")


def trace_id(stated: str) -> str:
    if stated and not _ID.fullmatch(stated):
        raise InvalidRequestError("trace_id is not 32 lower-case hexadecimal digits")
    return stated or secrets.token_hex(16)


async def traced(
    request: HandleRequest, release: str, work: Awaitable[HandleResponse], record: Record
) -> HandleResponse:
    began = time.time_ns()

    def trace(response: HandleResponse, error: str = "") -> Trace:
        made = Trace(id=request.trace_id, request=request, response=response, error=error)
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
