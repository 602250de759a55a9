"""Gives a request that is sent again under its `request_id` the first answer."""

import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import replace

from skillyard.errors import SkillyardError
from skillyard.steps.turn import Turn
from skillyard_protos.v1.executor_pb2 import RememberRequest, RememberResponse
from skillyard_protos.v1.router_pb2 import HandleRequest, HandleResponse


async def handle_once(
    turn: Turn, take: Callable[[Turn], Awaitable[HandleResponse]]
) -> HandleResponse:
    """Until an answer is kept, every attempt takes the first one's turn, with the same command ids.

    A resent yes may come with a later conversation, and must not confirm what that one asks.
    """
    kept = await _remember(turn, request=turn.request.SerializeToString())
    if kept.answer:
        return HandleResponse.FromString(kept.answer)
    first = HandleRequest.FromString(kept.request)
    first.trace_id, first.roles[:] = turn.request.trace_id, turn.request.roles
    response = await take(replace(turn, request=first, seed=kept.seed))
    if any(command.execution.running for command in response.commands):
        return response  # The attempt that made the call will know more.
    with contextlib.suppress(SkillyardError):  # Calls may have run, and their caller must hear so.
        kept = await _remember(turn, answer=response.SerializeToString())
        return HandleResponse.FromString(kept.answer)
    return response


async def _remember(turn: Turn, request: bytes = b"", answer: bytes = b"") -> RememberResponse:
    caller, request_id = turn.request.caller, turn.request.request_id
    asked = RememberRequest(caller=caller, request_id=request_id, request=request, answer=answer)
    return await turn.backend.remember(asked, turn.deadline.left())
