"""`Handle` with a `session_id`: the conversation is kept here, and its turns go one at a time."""

import logging
from copy import deepcopy

from skillyard.errors import InvalidRequestError
from skillyard.steps.limits import check_request
from skillyard.text.answers import without_yes
from skillyard.text.language import matches
from skillyard.transport.deadline import Deadline
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_server.sessions.leases import LeasedRows
from skillyard_server.sessions.parts import PipelineParts
from skillyard_server.sessions.store import KEPT_SECONDS, SessionStore, Speaker, packed, unpacked
from skillyard_server.storage.database import StorageError

log = logging.getLogger("skillyard")


class NamedSessions:
    def __init__(self, store: SessionStore) -> None:
        self._rows = LeasedRows(store, "sessions", KEPT_SECONDS)

    async def handle(
        self, request: pb.HandleRequest, speaker: Speaker, parts: PipelineParts, timeout: float
    ) -> pb.HandleResponse:
        if request.conversation.ByteSize():
            raise InvalidRequestError("give session_id or conversation, and not both")
        deadline, name = Deadline(timeout), request.session_id
        catalog = await parts.pipeline().catalog(deadline, request.caller)
        check_request(request, limit := catalog.about.max_text_length)
        on_arrival = await self._rows.read(speaker, name)
        if request.route_only:
            return await parts.pipeline().handle(_with(request, on_arrival), deadline.left())
        async with self._rows.held(speaker, name, deadline) as lease:
            # A yes that was sent twice must not confirm what the answer to the first one asks.
            early = lease.body != on_arrival and _asks(lease.body)
            early = early and _opens_with_yes(catalog.normalize(request.text[:limit]))

            async def keep(conversation: pb.Conversation) -> None:
                if early and not conversation.pending.question:
                    return
                try:
                    await self._rows.save(lease, packed(conversation, limit))
                except StorageError as error:  # Calls may have run, and their caller must hear so.
                    log.warning("A conversation was not kept: %s", error)

            turn = _with(request, on_arrival if early else lease.body)
            return await parts.pipeline(keep).handle(turn, deadline.left())


def _with(request: pb.HandleRequest, body: bytes) -> pb.HandleRequest:
    """Without its id, which is a part of the row's key and so stays out of the trace."""
    turn = deepcopy(request)
    turn.ClearField("session_id")
    turn.conversation.CopyFrom(unpacked(body))
    turn.conversation.SetInParent()  # A stray yes is then told that nothing is being asked.
    return turn


def _asks(body: bytes) -> bool:
    return bool(unpacked(body).pending.question)


def _opens_with_yes(text: str) -> bool:
    return matches("affirmative", text) or without_yes(text) != text
