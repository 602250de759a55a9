"""Puts an engine behind the v1 services. It only translates and delegates."""

import logging
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message

from skillyard.deadline import DEFAULT_TIMEOUT
from skillyard.errors import SkillyardError
from skillyard.pipeline import Pipeline
from skillyard_protos.status import Cause, Refusal
from skillyard_protos.v1 import catalog_pb2, executor_pb2, router_pb2
from skillyard_server.metrics import Metrics
from skillyard_skills.pack.descriptors import include, new_pool
from skillyard_skills.serving import Context, Listener

if TYPE_CHECKING:
    from skillyard_server.engine import Engine

log = logging.getLogger("skillyard")

_GRACE_SECONDS = 10.0
# Work ends this much before the caller's deadline, so that "outcome unknown" still gets through.
_REPLY_SECONDS = 0.02


class Server:
    """Listens from `start` on, and refuses every request until `serve` gives it an engine."""

    def __init__(self, port: int) -> None:
        self._listener = Listener(port)
        self._methods: dict[str, Callable[[Any, float], Awaitable[Message]]] = {}
        self._engine: Engine | None = None
        self.metrics = Metrics()

    @property
    def address(self) -> str:
        return self._listener.address

    async def start(self) -> None:
        pool = new_pool()
        for file in (router_pb2.DESCRIPTOR, catalog_pb2.DESCRIPTOR, executor_pb2.DESCRIPTOR):
            include(pool, file)
            for service in file.services_by_name.values():
                self._listener.add_methods(service.methods, self._answer)
        await self._listener.start(pool)

    async def serve(self, engine: "Engine") -> None:
        self._methods = {
            "Recall": engine.recall,
            "Rerank": engine.rerank,
            "ExtractArguments": engine.extract_arguments,
            "Handle": Pipeline(engine).handle,
            "GetRelease": engine.get_release,
            "ListSkills": engine.list_skills,
            "GetSkill": engine.get_skill,
            "Prepare": engine.prepare,
            "Revoke": engine.revoke,
            "GetBreakers": engine.get_breakers,
            "Execute": engine.execute,
        }
        self._engine = engine
        self.metrics.watch(engine)
        await self._listener.set_ready(True)

    async def stop(self) -> None:
        await self._listener.stop(_GRACE_SECONDS)

    async def _answer(
        self, method: MethodDescriptor, request: Message, context: Context
    ) -> Message:
        if not self._engine:
            await Refusal(Cause.UNAVAILABLE, "the server is still starting", retry_after=1).abort(
                context
            )
        left = context.time_remaining()
        timeout = DEFAULT_TIMEOUT if left is None else left - _REPLY_SECONDS
        began = time.perf_counter()
        try:
            if _is_a_new_sentence(request):
                self._engine.inference.check_room(timeout)
            response = await self._methods[method.name](request, timeout)
        except SkillyardError as error:
            self.metrics.refused(method.name, error.refusal.cause)
            if error.refusal.cause == Cause.INTERNAL:
                log.error("%s: %s", method.name, error)
            await error.refusal.abort(context)
        self.metrics.answered(method.name, request, response, time.perf_counter() - began)
        return response


def _is_a_new_sentence(request: Message) -> bool:
    """An answer to a question is never turned away at the door: it may need no model."""
    if isinstance(request, router_pb2.HandleRequest):
        return not (request.skill or request.conversation.pending.question)
    return isinstance(request, router_pb2.RecallRequest)
