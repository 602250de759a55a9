"""The executor on gRPC: ExecutorService, and one typed RPC for each skill."""

from functools import partial
from typing import Any

from google.protobuf import json_format
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from skillyard_protos.status import CALLER_KEY, CONFIRMATION_KEY, ROLES_KEY, Cause, Refusal
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_protos.values import from_struct
from skillyard_skills.executor.executor import Executor
from skillyard_skills.executor.messages import given_values
from skillyard_skills.executor.refusal import RefusedError
from skillyard_skills.pack.descriptors import include
from skillyard_skills.serving import Context, Listener


async def serve(executor: Executor, listener: Listener) -> None:
    service = pb.DESCRIPTOR.services_by_name["ExecutorService"]
    listener.add_methods(service.methods, partial(_call_by_id, executor))
    for entry in executor.pack.entries.values():
        listener.add_methods([entry.method], partial(_typed_call, executor, entry.skill))
    include(executor.pack.pool, pb.DESCRIPTOR)
    await listener.start(executor.pack.pool)
    await listener.set_ready(True)


async def _call_by_id(
    executor: Executor, method: MethodDescriptor, request: Any, context: Context
) -> Message:
    call = (request.skill, from_struct(request.arguments), request.caller)
    try:
        if method.name == "Prepare":
            return await executor.prepare(*call, request.roles)
        return await executor.execute(*call, request.confirmation_token, request.roles)
    except RefusedError as error:
        await error.refusal.abort(context)


async def _typed_call(
    executor: Executor, skill: Skill, method: MethodDescriptor, request: Message, context: Context
) -> Message:
    metadata = {key: str(value) for key, value in context.invocation_metadata() or ()}
    try:
        answer = await executor.execute(
            skill.id,
            given_values(request, skill.inputs),
            metadata.get(CALLER_KEY, ""),
            metadata.get(CONFIRMATION_KEY, ""),
            [role.strip() for role in metadata.get(ROLES_KEY, "").split(",")],
        )
    except RefusedError as error:
        await error.refusal.abort(context)
    if answer.outcome != pb.OUTCOME_DONE:
        cause = Cause.SKILL_FAILED if answer.outcome == pb.OUTCOME_FAILED else Cause.OUTCOME_UNKNOWN
        await Refusal(cause, answer.failure).abort(context)
    return json_format.ParseDict(from_struct(answer.result), GetMessageClass(method.output_type)())
