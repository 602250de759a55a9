"""The executor on gRPC: ExecutorService, and one typed RPC for each skill."""

from collections import defaultdict
from functools import partial
from typing import Any

import grpc
from google.protobuf import json_format
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from skillyard_protos.status import CALLER_KEY, CONFIRMATION_KEY, Cause, Refusal
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1 import executor_pb2_grpc
from skillyard_protos.values import from_struct
from skillyard_skills.executor.executor import Executor
from skillyard_skills.executor.messages import given_values
from skillyard_skills.executor.refusal import RefusedError
from skillyard_skills.pack import Entry
from skillyard_skills.pack.descriptors import include
from skillyard_skills.serving import Listener

Context = grpc.aio.ServicerContext[Any, Any]


async def serve(executor: Executor, listener: Listener) -> None:
    executor_pb2_grpc.add_ExecutorServiceServicer_to_server(_ById(executor), listener.server)
    typed: dict[str, dict[str, grpc.RpcMethodHandler[Any, Any]]] = defaultdict(dict)
    for entry in executor.pack.entries.values():
        method = entry.method
        typed[method.containing_service.full_name][method.name] = (
            grpc.unary_unary_rpc_method_handler(
                partial(_typed_call, executor, entry),
                request_deserializer=GetMessageClass(method.input_type).FromString,
                response_serializer=lambda response: response.SerializeToString(),
            )
        )
    listener.server.add_generic_rpc_handlers(
        [grpc.method_handlers_generic_handler(name, methods) for name, methods in typed.items()]
    )
    include(executor.pack.pool, pb.DESCRIPTOR)
    await listener.start(["skillyard.v1.ExecutorService", *typed], executor.pack.pool)
    await listener.set_ready(True)


class _ById(executor_pb2_grpc.ExecutorServiceServicer):
    def __init__(self, executor: Executor) -> None:
        self._executor = executor

    async def Prepare(self, request: pb.PrepareRequest, context: Context) -> pb.PrepareResponse:
        try:
            arguments = from_struct(request.arguments)
            return await self._executor.prepare(request.skill, arguments, request.caller)
        except RefusedError as error:
            await error.refusal.abort(context)

    async def Execute(self, request: pb.ExecuteRequest, context: Context) -> pb.ExecuteResponse:
        try:
            arguments, token = from_struct(request.arguments), request.confirmation_token
            return await self._executor.execute(request.skill, arguments, request.caller, token)
        except RefusedError as error:
            await error.refusal.abort(context)


async def _typed_call(
    executor: Executor, entry: Entry, request: Message, context: Context
) -> Message:
    metadata = {key: str(value) for key, value in context.invocation_metadata() or ()}
    try:
        answer = await executor.execute(
            entry.skill.id,
            given_values(request, entry.skill.inputs),
            metadata.get(CALLER_KEY, ""),
            metadata.get(CONFIRMATION_KEY, ""),
        )
    except RefusedError as error:
        await error.refusal.abort(context)
    if answer.outcome != pb.OUTCOME_DONE:
        cause = Cause.SKILL_FAILED if answer.outcome == pb.OUTCOME_FAILED else Cause.OUTCOME_UNKNOWN
        await Refusal(cause, answer.failure).abort(context)
    response = GetMessageClass(entry.method.output_type)()
    return json_format.ParseDict(from_struct(answer.result), response)
