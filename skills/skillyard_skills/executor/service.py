"""The executor on gRPC: ExecutorService, and one typed RPC for each skill."""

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
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_READ, Skill
from skillyard_protos.values import from_struct
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.access.tokens import EDITOR
from skillyard_skills.bindings.messages import given_values, to_result
from skillyard_skills.executor.executor import Executor
from skillyard_skills.executor.reflection import pool_of
from skillyard_skills.executor.serving import Context, Listener, metadata_of
from skillyard_skills.journal.commands import Withdrawal
from skillyard_skills.pack.descriptors import include

_SERVICE = pb.DESCRIPTOR.services_by_name["ExecutorService"]
_CAUSES = {
    pb.OUTCOME_FAILED: Cause.SKILL_FAILED,
    pb.OUTCOME_UNKNOWN: Cause.OUTCOME_UNKNOWN,
    pb.OUTCOME_PARTIAL: Cause.OUTCOME_PARTIAL,
}


async def serve(executor: Executor, listener: Listener) -> None:
    listener.add_methods(_SERVICE.methods, partial(_call_by_id, executor))
    offer_typed_calls(executor, listener)
    await listener.start(executor.pack.pool, partial(_contracts_for, executor))
    await listener.set_ready(True)


def offer_typed_calls(executor: Executor, listener: Listener) -> None:
    """Those of the stable release. It is called again whenever that changes."""
    pack = executor.pack
    for entry in pack.entries.values():
        if entry.method:
            listener.add_methods([entry.method], partial(_typed_call, executor, entry.skill))
    include(pack.pool, pb.DESCRIPTOR)
    listener.describe(pack.pool)


async def answer_to(
    executor: Executor, request: Any, authorization: str, timeout: float | None
) -> Message:
    """Any RPC of ExecutorService, which its request's type names. Raises RefusedError."""
    principal = executor.keyring.principal(authorization)
    if isinstance(request, pb.GetBreakersRequest):
        return executor.breakers(None if principal.may(EDITOR) else principal.roles)
    caller = principal.caller(request.caller)
    if isinstance(request, pb.RememberRequest):
        return await executor.remember(caller, request.request_id, request.request, request.answer)
    if isinstance(request, pb.RevokeRequest):
        speaks_for = caller.__eq__ if request.HasField("caller") else principal.speaks_for
        ids = (request.command_ids, request.open_command_ids)
        what = Withdrawal(request.confirmation_token, *ids, caller, speaks_for)
        return await executor.revoke(what, timeout)
    call = (request.skill, from_struct(request.arguments), caller)
    roles = principal.roles_for(request.roles)
    if isinstance(request, pb.PrepareRequest):
        return await executor.prepare(
            *call, roles, request.release, request.command_id, request.present
        )
    token, names = request.confirmation_token, (request.trace_id, request.command_id)
    return await executor.execute(
        *call, token, roles, timeout, request.release, *names, request.present, request.shadow
    )


def _contracts_for(executor: Executor, authorization: str) -> DescriptorPool | None:
    """An editor can read every card anyway."""
    if (principal := executor.keyring.principal(authorization)).may(EDITOR):
        return None
    pack = executor.pack
    barred = executor.barred(pack, principal.roles)
    typed = [e.method for name, e in pack.entries.items() if e.method and name not in barred]
    return pool_of([*typed, *_SERVICE.methods])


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
        principal = executor.keyring.principal(metadata.get(AUTHORIZATION_KEY, ""))
        answer = await executor.execute(
            skill.id,
            given_values(request, skill.inputs),
            principal.caller(metadata.get(CALLER_KEY, "")),
            metadata.get(CONFIRMATION_KEY, ""),
            principal.roles_for(metadata.get(ROLES_KEY, "").replace(",", " ").split()),
            context.time_remaining(),
            trace_id=metadata.get(TRACE_KEY, ""),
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
    done = [step.skill for step in answer.steps if step.response.outcome == pb.OUTCOME_DONE]
    return f"done: {', '.join(done)}; then: {answer.failure}" if done else answer.failure
