"""Puts an engine behind the v1 services. It only translates and delegates."""

import logging
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message

from skillyard.deadline import DEFAULT_TIMEOUT
from skillyard.errors import SkillyardError
from skillyard.pipeline import Pipeline
from skillyard_protos.status import Cause, Refusal
from skillyard_protos.v1 import catalog_pb2, executor_pb2, router_pb2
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
        await self._listener.set_ready(True)

    async def stop(self) -> None:
        await self._listener.stop(_GRACE_SECONDS)

    async def _answer(
        self, method: MethodDescriptor, request: Message, context: Context
    ) -> Message:
        if not self._methods:
            await Refusal(Cause.UNAVAILABLE, "the server is still starting", retry_after=1).abort(
                context
            )
        left = context.time_remaining()
        timeout = DEFAULT_TIMEOUT if left is None else left - _REPLY_SECONDS
        try:
            return await self._methods[method.name](request, timeout)
        except SkillyardError as error:
            if error.refusal.cause == Cause.INTERNAL:
                log.error("%s: %s", method.name, error)
            await error.refusal.abort(context)
