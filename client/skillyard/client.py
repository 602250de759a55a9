"""The async client."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, Self, TypeVar, cast

from skillyard.errors import InvalidRequestError, TemporaryError
from skillyard.pipeline import Pipeline
from skillyard.replies.outcomes import OPEN
from skillyard.result import Command, Result
from skillyard.text.normalize import check_unicode
from skillyard.transport.backend import Backend
from skillyard.transport.channels import Tls
from skillyard.transport.deadline import DEFAULT_TIMEOUT, Deadline
from skillyard.transport.grpc_backend import GrpcBackend
from skillyard.transport.json_values import struct_of
from skillyard_protos.v1.approval_pb2 import (
    Approval,
    ApproveRequest,
    GetApprovalRequest,
    ListApprovalsRequest,
    RefuseRequest,
)
from skillyard_protos.v1.feedback_pb2 import RateRequest
from skillyard_protos.v1.file_pb2 import File, GetFileRequest
from skillyard_protos.v1.job_pb2 import CancelJobRequest, GetJobRequest, Job, ListJobsRequest
from skillyard_protos.v1.router_pb2 import HandleRequest
from skillyard_protos.v1.skill_pb2 import Skill

DEFAULT_PORT = 50051
DEFAULT_TARGET = f"127.0.0.1:{DEFAULT_PORT}"
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 2.0  # Seconds between two looks at a job.

Request = TypeVar("Request")
Page = TypeVar("Page")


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

    async def call(
        self,
        skill: str,
        arguments: Mapping[str, Any] | None = None,
        *,
        language: str = "zh",
        timeout: float | None = None,
        request_id: str = "",
    ) -> Result:
        """Run a skill by name, with no model, under the same checks and confirmations as `ask`.

        A file is one of a result's `files`, or `{"name": …, "content": b"…"}`.
        """
        stated = struct_of({} if arguments is None else arguments)
        return await self._handle(
            timeout, None, skill=skill, arguments=stated, language=language, request_id=request_id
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
        return [skill for skill in catalog.skills.values() if not skill.internal]

    async def approvals(self, *, own: bool = False, ended: bool = False) -> list[Approval]:
        """Those that wait and that this caller asked for or may decide, newest first."""
        request = self._request(ListApprovalsRequest, roles=self._roles, own=own, ended=ended)
        pages = await self._pages(self._backend().list_approvals, request)
        return [approval for page in pages for approval in page.approvals]

    async def approval(self, id: str) -> Approval:
        request = self._request(GetApprovalRequest, id=id, roles=self._roles)
        return (await self._backend().get_approval(request, self._timeout)).approval

    async def approve(self, id: str, reason: str = "") -> Approval:
        """Run the call, as its asker. After an `AnswerLostError` it is safe to approve again."""
        request = self._request(ApproveRequest, id=id, roles=self._roles, reason=reason)
        return (await self._backend().approve(request, self._timeout)).approval

    async def refuse(self, id: str, reason: str = "") -> Approval:
        """End the call unrun. By its asker, that withdraws it."""
        request = self._request(RefuseRequest, id=id, roles=self._roles, reason=reason)
        return (await self._backend().refuse(request, self._timeout)).approval

    async def jobs(self) -> list[Job]:
        """This caller's, newest first."""
        pages = await self._pages(self._backend().list_jobs, self._request(ListJobsRequest))
        return [job for page in pages for job in page.jobs]

    async def job(self, id: str) -> Job:
        request = self._request(GetJobRequest, id=id)
        return (await self._backend().get_job(request, self._timeout)).job

    async def cancel(self, id: str) -> Job:
        """Ask a job to stop. Only its outcome says whether it did."""
        request = self._request(CancelJobRequest, id=id)
        return (await self._backend().cancel_job(request, self._timeout)).job

    async def wait(self, id: str, *, timeout: float = 3600.0) -> Command:
        """Until the job or the approval has an outcome. It outlasts a restart of the server."""
        deadline, pause, reached = Deadline(timeout), _FIRST_PAUSE, False
        while True:
            try:
                is_job = str(id).upper().startswith("J")
                call = (await self.job(id) if is_job else await self.approval(id)).call
                if call.response.outcome not in OPEN and not call.response.running:
                    catalog = await self._open().catalog(Deadline(self._timeout), self._caller)
                    return Command.of(call, catalog.skills)
                reached = True
            except TemporaryError:
                if not reached:
                    raise
            await asyncio.sleep(min(pause, deadline.left()))
            pause = min(2 * pause, _LONGEST_PAUSE)

    async def download(self, file: File | str) -> bytes:
        """The content of one of a result's `files`, which its id is enough to name."""
        request = self._request(GetFileRequest, id=file.id if isinstance(file, File) else file)
        pages = await self._pages(self._backend().get_file, request)
        return b"".join(page.file.content for page in pages)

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
                "text, skill, language, request_id and session_id must be strings"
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

    def _request(self, kind: Callable[..., Request], **fields: object) -> Request:
        self._open()
        _check_strings(**fields)
        try:
            return kind(caller=self._caller, **fields)
        except TypeError:
            raise InvalidRequestError("an id and a reason must be strings") from None

    async def _pages(
        self, fetch: Callable[[Request, float], Awaitable[Page]], request: Request
    ) -> list[Page]:
        deadline, pages, asked = Deadline(self._timeout), list[Page](), cast(Any, request)
        while not pages or asked.page_token:
            pages.append(await fetch(request, deadline.left()))
            asked.page_token = cast(Any, pages[-1]).next_page_token
        return pages

    def _backend(self) -> Backend:
        self._open()
        return cast(Backend, self._connection or self._target)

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
