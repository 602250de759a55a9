"""Every RPC, whatever carries it: who is asking, whether they may, and who answers."""

import asyncio
import contextlib
import inspect
import re
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from google.protobuf.message import Message

from skillyard.errors import (
    AccessError,
    DeadlineExceededError,
    InvalidRequestError,
    NotFoundError,
    OverloadedError,
    UnavailableError,
    error_for,
)
from skillyard.pipeline import Decide, decided
from skillyard.pipeline.tracing import trace_id
from skillyard.steps.turn import Turn
from skillyard.transport.catalog import Catalog
from skillyard.transport.deadline import Deadline
from skillyard_protos.status import Cause
from skillyard_protos.v1 import (
    access_pb2,
    approval_pb2,
    audit_pb2,
    catalog_pb2,
    doctor_pb2,
    entities_pb2,
    executor_pb2,
    feedback_pb2,
    file_pb2,
    job_pb2,
    registry_pb2,
    router_pb2,
    trace_pb2,
    view_pb2,
)
from skillyard_server.api.access import AccessService
from skillyard_server.api.audit import AuditService
from skillyard_server.api.doctor import DoctorService
from skillyard_server.api.entities import EntityService
from skillyard_server.api.feedback import FeedbackService
from skillyard_server.api.registry import RegistryService
from skillyard_server.api.traces import TraceService
from skillyard_server.api.views import view_calls
from skillyard_server.models.hub import ModelError
from skillyard_server.models.interface import SERVED_BY
from skillyard_server.registry.deployment import Deployment
from skillyard_server.routing.access import Requester
from skillyard_server.sessions.chat import Chats
from skillyard_server.sessions.history import History
from skillyard_server.sessions.named import NamedSessions
from skillyard_server.sessions.parts import PipelineParts
from skillyard_server.sessions.store import SessionStore, Speaker
from skillyard_server.storage.site import Site
from skillyard_server.traces.recorder import Recorder
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.access.tokens import ADMIN, EDITOR, Keyring
from skillyard_skills.pack import Pack

if TYPE_CHECKING:
    from skillyard_server.routing.engine import Engine
    from skillyard_server.routing.workers import Workers

_MODULES = (
    router_pb2,
    catalog_pb2,
    executor_pb2,
    approval_pb2,
    job_pb2,
    file_pb2,
    registry_pb2,
    entities_pb2,
    trace_pb2,
    feedback_pb2,
    access_pb2,
    doctor_pb2,
    audit_pb2,
    view_pb2,
)
FILES = [module.DESCRIPTOR for module in _MODULES]
METHODS = [m for file in FILES for s in file.services_by_name.values() for m in s.methods]

_ROUTING = (
    "RouterService",
    "CatalogService",
    "ExecutorService",
    "ApprovalService",
    "JobService",
    "FileService",
)
_OPERATING = (
    RegistryService,
    EntityService,
    AccessService,
    TraceService,
    FeedbackService,
    DoctorService,
    AuditService,
)
# The role that an operating RPC needs, by its name or its service's, where it is not "editor".
_ROLES = {"AccessService": ADMIN, "Backup": ADMIN, "RecordTrace": None, "Rate": None}
# By the name of a request's type: the service, its method and the role.
_ROUTES = {
    method.input_type.name: (
        method.containing_service.name,
        re.sub(r"\B([A-Z])", r"_\1", method.name).lower(),
        _ROLES.get(method.name, _ROLES.get(method.containing_service.name, EDITOR)),
    )
    for method in METHODS
}


class Api:
    def __init__(
        self,
        engine: "Engine | None",
        site: Site | None = None,
        deployment: Deployment | None = None,
        recorder: Recorder | None = None,
        folder: Callable[[], Pack] | None = None,
        workers: "Workers | None" = None,
    ) -> None:
        self._engine, self._deployment, self._recorder = engine, deployment, recorder
        self.workers = workers
        self._catalogs: list[Catalog] = []
        self._services = {
            s.__name__: s(site, deployment, recorder, folder) for s in _OPERATING if site
        }
        store = SessionStore(site) if site else None
        self._sessions = store and NamedSessions(store)
        self._chats = Chats(store, engine.settings.time_zone) if store and engine else None

    def requester(self, authorization: str) -> Requester:
        keyring = self._deployment.keyring if self._deployment else Keyring()
        try:
            principal = keyring.principal(authorization)
        except RefusedError as error:
            raise error_for(error.refusal) from None
        return Requester(principal, authorization, principal.name or Requester.name)

    async def call(
        self, request: Any, requester: Requester, timeout: float, history: History | None = None
    ) -> Any:
        """A chat's `history` stands for the conversation of a HandleRequest."""
        service, name, role = _ROUTES[request.DESCRIPTOR.name]
        if service == "ViewService" and self._engine:
            as_requester = partial(self.call, requester=requester, timeout=timeout)
            return await view_calls(request, as_requester, self._engine.release.pack)
        if service in _ROUTING and self._engine:
            deadline = Deadline(timeout)
            routed = partial(self._routed, self._engine, name, request, requester, history)
            try:
                return await routed(timeout)
            except NotFoundError as error:
                if not (self._deployment and error.refusal.cause == Cause.UNKNOWN_RELEASE):
                    raise
                # Another server may have been quicker to take it up.
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._deployment.sync(), deadline.left())
                return await routed(deadline.left())
            except (OverloadedError, DeadlineExceededError):
                self._engine.overloads.append(time.monotonic())
                raise
        if role and not requester.principal.may(role):
            raise AccessError(f"this needs the role {role}")
        if service not in self._services:
            raise UnavailableError(f"this server has no {service}")
        answer = getattr(self._services[service], name)
        try:
            if inspect.iscoroutinefunction(answer):
                return await answer(request, requester)
            return await asyncio.to_thread(answer, request, requester)
        except ModelError as error:  # A card that is too long for the model, say.
            raise InvalidRequestError(str(error)) from error

    async def _routed(
        self,
        engine: "Engine",
        name: str,
        request: Any,
        requester: Requester,
        history: History | None,
        timeout: float,
    ) -> Any:
        engine = engine.for_requester(requester)
        if not history and _is_a_new_sentence(request):
            engine.models.check_room(timeout)
        if self.workers and name in ("recall", "rerank", "extract_arguments"):
            return await self.workers.step(engine, requester, name, request, timeout)
        if name != "handle":
            return await getattr(engine, name)(request, timeout)
        request.trace_id = trace_id(request.trace_id)
        recorder = self._recorder
        record = partial(recorder.record, principal=requester.principal) if recorder else None
        decide = partial(self.workers.decide, engine, requester) if self.workers else decided
        if kept_here := history or request.session_id:
            decide = partial(_if_there_is_room, engine, decide)
        parts = PipelineParts(engine, decide, record, self._catalogs)
        token = SERVED_BY.set(set())
        try:
            if not kept_here:
                return await parts.pipeline().handle(request, timeout)
            if not (self._sessions and self._chats):
                raise UnavailableError("this server keeps no conversations")
            speaker = Speaker(requester.principal.name, requester.principal.caller(request.caller))
            if history:
                return await self._chats.handle(request, history, speaker, parts, timeout)
            return await self._sessions.handle(request, speaker, parts, timeout)
        finally:
            SERVED_BY.reset(token)


async def _if_there_is_room(
    engine: "Engine", decide: Decide, turn: Turn, subject: router_pb2.Command | None, sentence: str
) -> list[router_pb2.Command]:
    """With its conversation kept here, a request does not show at the door whether it answers."""
    engine.models.check_room(turn.deadline.left())
    return await decide(turn, subject, sentence)


def _is_a_new_sentence(request: Message) -> bool:
    """An answer to a question is never turned away at the door: it may need no model."""
    if isinstance(request, router_pb2.HandleRequest):
        return not (request.skill or request.session_id or request.conversation.pending.question)
    return isinstance(request, router_pb2.RecallRequest)
