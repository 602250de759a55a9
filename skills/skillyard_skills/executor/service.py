"""The executor on gRPC: calls by id, approvals, jobs and files, and a typed RPC a skill."""

import math
from functools import partial
from typing import Any
from urllib.parse import quote

from google.protobuf import json_format
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from skillyard_protos.status import (
    AUTHORIZATION_KEY,
    CALLER_KEY,
    CONFIRMATION_KEY,
    FALLBACK_KEY,
    ROLES_KEY,
    TRACE_KEY,
    Cause,
    Refusal,
)
from skillyard_protos.v1 import approval_pb2, file_pb2, job_pb2
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_READ, Skill
from skillyard_protos.values import from_struct
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.access.tokens import EDITOR, Identity
from skillyard_skills.bindings.messages import given_values, to_result
from skillyard_skills.executor.executor import Executor
from skillyard_skills.executor.reflection import pool_of
from skillyard_skills.executor.serving import Context, Listener, metadata_of
from skillyard_skills.journal.commands import Withdrawal
from skillyard_skills.pack.descriptors import include

_FILES = [module.DESCRIPTOR for module in (pb, approval_pb2, job_pb2, file_pb2)]
_METHODS = [m for file in _FILES for each in file.services_by_name.values() for m in each.methods]
_CAUSES = {
    pb.OUTCOME_FAILED: Cause.SKILL_FAILED,
    pb.OUTCOME_UNKNOWN: Cause.OUTCOME_UNKNOWN,
    pb.OUTCOME_PARTIAL: Cause.OUTCOME_PARTIAL,
    pb.OUTCOME_NEEDS_APPROVAL: Cause.NEEDS_APPROVAL,
    pb.OUTCOME_RUNNING: Cause.RUNNING,
}


async def serve(executor: Executor, listener: Listener) -> None:
    listener.add_methods(_METHODS, partial(_call_by_id, executor))
    offer_typed_calls(executor, listener)
    await listener.start(executor.pack.pool, partial(_contracts_for, executor))
    await listener.set_ready(True)


def offer_typed_calls(executor: Executor, listener: Listener) -> None:
    """Those of the stable release. It is called again whenever that changes."""
    pack = executor.pack
    for entry in pack.entries.values():
        if entry.method and not entry.skill.internal:
            listener.add_methods([entry.method], partial(_typed_call, executor, entry.skill))
    for file in _FILES:
        include(pack.pool, file)
    listener.describe(pack.pool)


async def answer_to(
    executor: Executor, request: Any, authorization: str, timeout: float | None
) -> Message:
    """Any RPC but a typed one, which its request's type names. Raises RefusedError."""
    principal = executor.keyring.principal(authorization)
    if isinstance(request, pb.GetBreakersRequest):
        return executor.breakers(None if principal.may(EDITOR) else principal.roles)
    if isinstance(request, job_pb2.ListJobsRequest) and request.everyone:
        if not principal.may(EDITOR):
            raise RefusedError(Cause.NOT_ALLOWED, f"this needs the role {EDITOR}")
        return await executor.jobs.everyones(request)
    caller = principal.caller(request.caller)
    if isinstance(request, pb.RememberRequest):
        return await executor.remember(caller, request.request_id, request.request, request.answer)
    if isinstance(request, pb.RevokeRequest):
        speaks_for = caller.__eq__ if request.HasField("caller") else principal.speaks_for
        ids = (request.command_ids, request.open_command_ids)
        what = Withdrawal(request.confirmation_token, *ids, caller, speaks_for)
        return await executor.revoke(what, timeout)
    if not isinstance(request, pb.PrepareRequest | pb.ExecuteRequest):
        roles = getattr(request, "roles", ())
        who = executor.keyring.identity(authorization, request.caller, roles)
        return await _about_an_earlier_call(executor, request, who, timeout)
    call = (request.skill, from_struct(request.arguments), request.caller)
    shared: dict[str, Any] = {
        "roles": list(request.roles),
        "release": request.release,
        "command_id": request.command_id,
        "present": request.present,
        "authorization": authorization,
    }
    if isinstance(request, pb.PrepareRequest):
        return await executor.prepare(*call, **shared)
    return await executor.execute(
        *call,
        request.confirmation_token,
        timeout=timeout,
        trace_id=request.trace_id,
        shadow=request.shadow,
        language=request.language,
        **shared,
    )


async def _about_an_earlier_call(
    executor: Executor, request: Message, who: Identity, timeout: float | None
) -> Message:
    approvals, jobs = executor.approvals, executor.jobs
    match request:
        case approval_pb2.ListApprovalsRequest():
            return await approvals.listed(request, who)
        case approval_pb2.GetApprovalRequest(id=id):
            return approval_pb2.GetApprovalResponse(approval=await approvals.get(id, who))
        case approval_pb2.ApproveRequest(id=id, reason=reason):
            approval = await executor.approve(id, who, reason, timeout)
            return approval_pb2.ApproveResponse(approval=approval)
        case approval_pb2.RefuseRequest(id=id, reason=reason):
            return approval_pb2.RefuseResponse(approval=await approvals.refuse(id, who, reason))
        case job_pb2.ListJobsRequest():
            return await jobs.listed(request, who.name)
        case job_pb2.GetJobRequest(id=id):
            return job_pb2.GetJobResponse(job=await jobs.get(id, who.name))
        case job_pb2.CancelJobRequest(id=id):
            left = math.inf if timeout is None else timeout
            return job_pb2.CancelJobResponse(job=await jobs.cancel(id, who.name, left))
    assert isinstance(request, file_pb2.GetFileRequest)
    return await executor.files.get(request.id, who.name, request.page_token)


def _contracts_for(executor: Executor, authorization: str) -> DescriptorPool | None:
    """An editor can read every card anyway."""
    if (principal := executor.keyring.principal(authorization)).may(EDITOR):
        return None
    pack = executor.pack
    barred = executor.barred(pack, principal.roles) | {s.id for s in pack.skills if s.internal}
    typed = [e.method for name, e in pack.entries.items() if e.method and name not in barred]
    return pool_of([*typed, *_METHODS])


async def _call_by_id(
    executor: Executor, method: MethodDescriptor, request: Message, context: Context
) -> Message:
    authorization = metadata_of(context).get(AUTHORIZATION_KEY, "")
    try:
        return await answer_to(executor, request, authorization, context.time_remaining())
    except RefusedError as error:
        await error.refusal.abort(context)


async def _typed_call(
    executor: Executor, skill: Skill, method: MethodDescriptor, request: Message, context: Context
) -> Message:
    metadata = metadata_of(context)
    try:
        answer = await executor.execute(
            skill.id,
            given_values(request, skill.inputs),
            metadata.get(CALLER_KEY, ""),
            metadata.get(CONFIRMATION_KEY, ""),
            metadata.get(ROLES_KEY, "").replace(",", " ").split(),
            context.time_remaining(),
            trace_id=metadata.get(TRACE_KEY, ""),
            authorization=metadata.get(AUTHORIZATION_KEY, ""),
        )
    except RefusedError as error:
        await error.refusal.abort(context)
    if answer.outcome != pb.OUTCOME_DONE:
        cause = Cause.SHADOWED if answer.shadowed else _CAUSES[answer.outcome]
        await Refusal(cause, _failure_text(answer)).abort(context)
    result = from_struct(answer.result)
    if answer.fallback:
        try:
            to_result(method.output_type, skill.outputs, result)
        except (RefusedError, ValueError):
            cause = Cause.SKILL_FAILED if skill.effect == EFFECT_READ else Cause.OUTCOME_PARTIAL
            message = f"{answer.fallback} ran in its place, with a response of another shape"
            await Refusal(cause, f"{message}; {answer.failure}").abort(context)
        context.set_trailing_metadata(((FALLBACK_KEY, quote(answer.fallback)),))
    return json_format.ParseDict(result, GetMessageClass(method.output_type)())


def _failure_text(answer: pb.ExecuteResponse) -> str:
    """The failure, after the steps that were done, which a typed response has no place for."""
    if answer.outcome == pb.OUTCOME_NEEDS_APPROVAL:
        return f"{answer.approval_id} waits for approval; GetApproval says what comes of it"
    if answer.outcome == pb.OUTCOME_RUNNING:
        return f"{answer.job_id} runs as a job; GetJob says what comes of it"
    done = [step.skill for step in answer.steps if step.response.outcome == pb.OUTCOME_DONE]
    return f"done: {', '.join(done)}; then: {answer.failure}" if done else answer.failure
