"""The async client."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, Self

from skillyard.errors import InvalidRequestError
from skillyard.pipeline import Pipeline
from skillyard.result import Result
from skillyard.text.normalize import check_unicode
from skillyard.transport.backend import Backend
from skillyard.transport.channels import Tls
from skillyard.transport.deadline import DEFAULT_TIMEOUT, Deadline
from skillyard.transport.grpc_backend import GrpcBackend
from skillyard_protos.v1.feedback_pb2 import RateRequest
from skillyard_protos.v1.router_pb2 import HandleRequest
from skillyard_protos.v1.skill_pb2 import Skill

DEFAULT_PORT = 50051
DEFAULT_TARGET = f"127.0.0.1:{DEFAULT_PORT}"


class AsyncClient:
    """Runs the pipeline against a server's HOST:PORT, or against any `Backend`.

    `timeout` is the seconds that one call may take in all. Confirmations are bound to `caller`.
    Without `trace`, the server is not told how a turn went. A `token` goes to another machine
    only with `tls`, or with `tls=False` to say that the network is private.
    """

    def __init__(
        self,
        target: str | Backend = DEFAULT_TARGET,
        *,
        caller: str = "",
        roles: Sequence[str] = (),
        timeout: float = DEFAULT_TIMEOUT,
        token: str = "",
        tls: Tls | Literal[False] | None = None,
        trace: bool = True,
    ) -> None:
        self._target, self._token, self._tls, self._trace = target, token, tls, trace
        self._caller = caller
        self._roles = [roles] if isinstance(roles, str) else list(roles)
        self._timeout = timeout
        self._connection: GrpcBackend | None = None
        self._pipeline: Pipeline | None = None

    async def ask(
        self,
        text: str,
        *,
        skill: str | None = None,
        now: datetime | None = None,
        scope: Mapping[str, str] | None = None,
        timeout: float | None = None,
        request_id: str = "",
        session_id: str = "",
    ) -> Result:
        """Route the sentence and run it, unless it needs a confirmation or cannot be run.

        `scope` has the speaker's attributes, which settle a name that several things share.
        A `request_id` that this caller has used before gets the first answer again.
        With a `session_id` the server keeps the conversation, and `text` may also be an answer.
        """
        moment = now and now.isoformat()
        return await self._handle(
            timeout,
            scope,
            text=text,
            skill=skill,
            now=moment,
            request_id=request_id,
            session_id=session_id,
        )

    async def route(
        self,
        text: str,
        *,
        skill: str | None = None,
        now: datetime | None = None,
        scope: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> Result:
        """Decide as `ask` would, and run nothing."""
        moment = now and now.isoformat()
        return await self._handle(
            timeout, scope, text=text, skill=skill, now=moment, route_only=True
        )

    async def confirm(
        self, result: Result, *, timeout: float | None = None, request_id: str = ""
    ) -> Result:
        """Run the call that `result` put up for confirmation. It never runs a second time."""
        if not result.needs_confirmation:
            raise InvalidRequestError("that result waits for no confirmation")
        return await self.answer(result, "yes", timeout=timeout, request_id=request_id)

    async def answer(
        self,
        result: Result,
        text: str,
        *,
        now: datetime | None = None,
        scope: Mapping[str, str] | None = None,
        timeout: float | None = None,
        request_id: str = "",
    ) -> Result:
        """Pass on whatever the speaker says after `result`: an answer, or the next sentence."""
        earlier, moment = result.response.conversation, now and now.isoformat()
        return await self._handle(
            timeout, scope, text=text, conversation=earlier, now=moment, request_id=request_id
        )

    async def rate(
        self, result: Result, right: bool, *, skill: str | None = None, note: str = ""
    ) -> None:
        """Say whether `result` went to the right skill. If not, `skill` may name it; "" is none."""
        self._open()
        if self._connection is None:
            raise InvalidRequestError("only a server takes ratings")
        _check_strings(skill=skill, note=note)
        request = RateRequest(
            trace_id=result.trace_id, right=right, skill=skill, note=note, caller=self._caller
        )
        await self._connection.call(request, self._timeout)

    async def skills(self) -> list[Skill]:
        catalog = await self._open().catalog(Deadline(self._timeout), self._caller)
        return list(catalog.skills.values())

    async def close(self) -> None:
        if self._connection:
            await self._connection.close()
        self._connection = self._pipeline = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _handle(
        self, timeout: float | None, scope: Mapping[str, str] | None, **fields: Any
    ) -> Result:
        pipeline = self._open()
        _check_strings(**fields)
        try:
            request = HandleRequest(caller=self._caller, roles=self._roles, **fields)
        except TypeError:
            raise InvalidRequestError(
                "text, skill, request_id and session_id must be strings"
            ) from None
        try:
            request.scope.update(scope or {})
        except (TypeError, ValueError, AttributeError):
            raise InvalidRequestError('scope must map text to text: {"车间": "二车间"}') from None
        timeout = self._timeout if timeout is None else timeout
        if request.session_id:
            return await self._in_session(request, Deadline(timeout))
        response = await pipeline.handle(request, timeout)
        return Result(response.commands[0], response, _skills=pipeline.skills_of(response.release))

    async def _in_session(self, request: HandleRequest, deadline: Deadline) -> Result:
        """The server runs the pipeline, since it has the conversation."""
        if self._connection is None:
            raise InvalidRequestError("only a server keeps sessions")
        catalog = await self._open().catalog(deadline, self._caller)
        response = await self._connection.call(request, deadline.left())
        return Result(response.commands[0], response, _skills=catalog.skills)

    def _open(self) -> Pipeline:
        """A channel belongs to the event loop that makes it, so it waits for the first call."""
        if self._pipeline is None:
            backend = self._target
            _check_strings(target=backend, caller=self._caller)
            for role in self._roles:
                _check_strings(role=role)
            if isinstance(backend, str):
                backend = self._connection = GrpcBackend(backend, token=self._token, tls=self._tls)
            record = getattr(backend, "record", None) if self._trace else None
            self._pipeline = Pipeline(backend, record=record)
        return self._pipeline


def _check_strings(**fields: object) -> None:
    for name, value in fields.items():
        if isinstance(value, str):
            check_unicode(value, f"the {name}")
