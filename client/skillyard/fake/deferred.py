"""The fake backend's approvals, jobs and files."""

import functools
import time
from collections.abc import Callable

from skillyard.errors import AccessError, ConflictError, NotFoundError
from skillyard_protos.status import Cause
from skillyard_protos.v1 import approval_pb2, executor_pb2, file_pb2, job_pb2
from skillyard_protos.v1.approval_pb2 import APPROVAL_STATE_WAITING, Approval
from skillyard_protos.v1.executor_pb2 import OUTCOME_FAILED, OUTCOME_RUNNING, ExecuteResponse, Step

Run = Callable[[], ExecuteResponse]
_Asking = approval_pb2.GetApprovalRequest | approval_pb2.ApproveRequest | approval_pb2.RefuseRequest


class DeferredCalls:
    """Each call's `Step` is changed in place, so that it always says where the call stands."""

    def __init__(self) -> None:
        self._approvals: dict[str, tuple[Approval, Step, Run]] = {}
        self._jobs: dict[str, tuple[job_pb2.Job, str, Step, Run]] = {}
        self._files: dict[tuple[str, str], file_pb2.File] = {}

    def finish(self, job_id: str) -> None:
        """A job runs, and ends, only now."""
        _, _, step, run = self._jobs[job_id]
        if step.response.outcome == OUTCOME_RUNNING:
            step.response.MergeFrom(run())

    async def list_approvals(
        self, request: approval_pb2.ListApprovalsRequest, timeout: float
    ) -> approval_pb2.ListApprovalsResponse:
        seen = (self._seen(id, request.caller, [*request.roles]) for id in self._approvals)
        wanted = [
            each
            for each in seen
            if each and (each.own or not request.own)
            if request.ended or each.state == APPROVAL_STATE_WAITING
        ]
        return approval_pb2.ListApprovalsResponse(approvals=reversed(wanted))

    async def get_approval(
        self, request: approval_pb2.GetApprovalRequest, timeout: float
    ) -> approval_pb2.GetApprovalResponse:
        return approval_pb2.GetApprovalResponse(approval=self._approval(request))

    async def approve(
        self, request: approval_pb2.ApproveRequest, timeout: float
    ) -> approval_pb2.ApproveResponse:
        if (seen := self._approval(request)).own:
            raise AccessError("nobody approves their own call")
        if first := self._decide(seen.id, request, approval_pb2.APPROVAL_STATE_APPROVED):
            _, step, run = self._approvals[seen.id]
            step.response.MergeFrom(run())
        answer = approval_pb2.ApproveResponse(approval=self._approval(request))
        answer.approval.call.response.replayed = not first
        return answer

    async def refuse(
        self, request: approval_pb2.RefuseRequest, timeout: float
    ) -> approval_pb2.RefuseResponse:
        seen = self._approval(request)
        state, fault = approval_pb2.APPROVAL_STATE_REFUSED, executor_pb2.FAULT_REFUSED
        if seen.own:
            state, fault = approval_pb2.APPROVAL_STATE_WITHDRAWN, executor_pb2.FAULT_CANCELLED
        if self._decide(seen.id, request, state):
            ended = ExecuteResponse(outcome=OUTCOME_FAILED, fault=fault, failure=request.reason)
            self._approvals[seen.id][1].response.MergeFrom(ended)
        return approval_pb2.RefuseResponse(approval=self._approval(request))

    async def list_jobs(
        self, request: job_pb2.ListJobsRequest, timeout: float
    ) -> job_pb2.ListJobsResponse:
        own = [id for id, (_, caller, *_) in self._jobs.items() if caller == request.caller]
        return job_pb2.ListJobsResponse(jobs=[self._job(id, request.caller) for id in own[::-1]])

    async def get_job(
        self, request: job_pb2.GetJobRequest, timeout: float
    ) -> job_pb2.GetJobResponse:
        return job_pb2.GetJobResponse(job=self._job(request.id, request.caller))

    async def cancel_job(
        self, request: job_pb2.CancelJobRequest, timeout: float
    ) -> job_pb2.CancelJobResponse:
        job, _, step, _ = self._jobs[self._job(request.id, request.caller).id]
        if step.response.outcome == OUTCOME_RUNNING:
            job.cancel_requested = True
            step.response.outcome = OUTCOME_FAILED
            step.response.fault = executor_pb2.FAULT_CANCELLED
        return job_pb2.CancelJobResponse(job=self._job(request.id, request.caller))

    async def get_file(
        self, request: file_pb2.GetFileRequest, timeout: float
    ) -> file_pb2.GetFileResponse:
        if not (file := self._files.get((request.caller, request.id))):
            raise NotFoundError(f"there is no file {request.id!r}", Cause.NOT_FOUND)
        return file_pb2.GetFileResponse(file=file)

    def _start(self, step: Step, caller: str, run: Run, *, role: str, job: bool) -> ExecuteResponse:
        if role:
            id = f"A{10_000_001 + len(self._approvals)}"
            approval = Approval(id=id, state=APPROVAL_STATE_WAITING, caller=caller, roles=[role])
            approval.create_time.FromNanoseconds(time.time_ns())
            later = functools.partial(self._start, step, caller, run, role="", job=job)
            self._approvals[id] = approval, step, later
            waits = executor_pb2.OUTCOME_NEEDS_APPROVAL
            return ExecuteResponse(outcome=waits, approval_id=id, approver_roles=[role])
        if job:
            started = job_pb2.Job(id=f"J{10_000_001 + len(self._jobs)}")
            started.create_time.FromNanoseconds(time.time_ns())
            self._jobs[started.id] = started, caller, step, run
            return ExecuteResponse(outcome=OUTCOME_RUNNING, job_id=started.id)
        return run()

    def _keep(self, caller: str, file: file_pb2.File) -> file_pb2.File:
        """Returns it without its content."""
        id, size = f"F{10_000_001 + len(self._files)}", len(file.content)
        told = file_pb2.File(id=id, name=file.name, media_type=file.media_type, size=size)
        self._files[caller, id] = file_pb2.File(content=file.content)
        self._files[caller, id].MergeFrom(told)
        return told

    def _decide(
        self,
        id: str,
        request: approval_pb2.ApproveRequest | approval_pb2.RefuseRequest,
        state: approval_pb2.ApprovalState.ValueType,
    ) -> bool:
        """False if it was decided so before."""
        approval = self._approvals[id][0]
        if approval.state not in (APPROVAL_STATE_WAITING, state):
            raise ConflictError(f"{id} has been decided otherwise")
        if first := approval.state == APPROVAL_STATE_WAITING:
            approval.MergeFrom(
                Approval(state=state, approver=request.caller, reason=request.reason)
            )
        return first

    def _approval(self, request: _Asking) -> Approval:
        id = request.id.upper()
        if id in self._approvals and (seen := self._seen(id, request.caller, [*request.roles])):
            return seen
        raise NotFoundError(f"there is no approval {request.id!r}", Cause.NOT_FOUND)

    def _seen(self, id: str, caller: str, roles: list[str]) -> Approval | None:
        approval, step, _ = self._approvals[id]
        seen, entitled = (
            Approval(call=step, own=approval.caller == caller),
            approval.roles[0] in roles,
        )
        seen.MergeFrom(approval)
        seen.may_approve = entitled and not seen.own and seen.state == APPROVAL_STATE_WAITING
        if not seen.own:
            seen.call.response.ClearField("result")
            seen.call.response.ClearField("attachments")
        return seen if seen.own or entitled else None

    def _job(self, id: str, caller: str) -> job_pb2.Job:
        if id.upper() not in self._jobs or self._jobs[id.upper()][1] != caller:
            raise NotFoundError(f"there is no job {id!r}", Cause.NOT_FOUND)
        job, _, step, _ = self._jobs[id.upper()]
        told = job_pb2.Job(call=step)
        told.MergeFrom(job)
        return told
