"""Puts the API on gRPC. It only translates and delegates."""

import logging
import time
from pathlib import Path
from typing import TYPE_CHECKING

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message

from skillyard.errors import SkillyardError, UnavailableError
from skillyard.transport.deadline import DEFAULT_TIMEOUT
from skillyard_protos.status import AUTHORIZATION_KEY, Cause
from skillyard_server.api.dispatch import FILES, METHODS, Api
from skillyard_server.observability.metrics import Gauges, Metrics
from skillyard_server.sessions.history import History
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.executor.serving import LOOPBACK, Context, Listener, ServerTls, metadata_of
from skillyard_skills.pack.descriptors import include, new_pool

if TYPE_CHECKING:
    from skillyard_server.routing.engine import Engine

log = logging.getLogger("skillyard")

_GRACE_SECONDS = 10.0
# Work ends this much before the caller's deadline, so that "outcome unknown" still gets through.
_REPLY_SECONDS = 0.02


class Server:
    """Listens from `start` on, and refuses every request until `serve` gives it an engine."""

    def __init__(
        self,
        port: int | None,
        host: str = LOOPBACK,
        tls: ServerTls | None = None,
        socket: Path | None = None,
    ) -> None:
        self._listener = Listener(port, host, tls, socket)
        self._socket = socket
        self._api: Api | None = None
        self.metrics = Metrics()

    @property
    def address(self) -> str:
        return self._listener.address

    @property
    def addresses(self) -> set[str]:
        return {self.address, f"unix:{self._socket}"} if self._socket else {self.address}

    async def start(self) -> None:
        pool = new_pool()
        for file in FILES:
            include(pool, file)
        self._listener.add_methods(METHODS, self._answer)
        await self._listener.start(pool, self._admit)

    async def serve(self, engine: "Engine", api: Api | None = None) -> None:
        """Without `api` there is only routing, and no token is asked for."""
        self._api = api or Api(engine)
        models, embeddings = engine.models, engine.router.embedding_lookups
        workers = self._api.workers
        self.metrics.watch(
            Gauges(
                lambda: models.stats,
                lambda: {"embeddings": embeddings, "cards": models.card_lookups},
                engine.breakers,
                workers.running if workers else (),
                workers.jobs if workers else {},
            )
        )
        await self._listener.set_ready(True)

    async def stop(self) -> None:
        self._api = None
        await self._listener.stop(_GRACE_SECONDS)

    async def call(
        self,
        name: str,
        request: Message,
        authorization: str,
        timeout: float,
        history: History | None = None,
    ) -> Message:
        began = time.perf_counter()
        try:
            api = self._open()
            requester = api.requester(authorization)
            response: Message = await api.call(request, requester, timeout, history)
        except SkillyardError as error:
            self.metrics.refused(name, error.refusal.cause)
            if error.refusal.cause == Cause.INTERNAL:
                log.error("%s: %s", name, error)
            raise
        self.metrics.answered(name, request, response, time.perf_counter() - began)
        return response

    async def _answer(
        self, method: MethodDescriptor, request: Message, context: Context
    ) -> Message:
        left = context.time_remaining()
        timeout = DEFAULT_TIMEOUT if left is None else left - _REPLY_SECONDS
        authorization = metadata_of(context).get(AUTHORIZATION_KEY, "")
        try:
            return await self.call(method.name, request, authorization, timeout)
        except SkillyardError as error:
            await error.refusal.abort(context)

    def _open(self) -> Api:
        if not self._api:
            raise UnavailableError("the server is starting or stopping", retry_after=1)
        return self._api

    def _admit(self, authorization: str) -> None:
        """To reflection."""
        try:
            self._open().requester(authorization)
        except SkillyardError as error:
            raise RefusedError(error.refusal.cause, str(error)) from None
