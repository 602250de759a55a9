"""Calls an existing gRPC method for a skill, matching the fields by name."""

import os
import queue
import time
from typing import Any

import grpc
from google.protobuf import json_format
from google.protobuf.message_factory import GetMessageClass
from grpc import ChannelConnectivity, StatusCode

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.values import with_digits
from skillyard_skills.executor.messages import as_sent, known_fields, stated_values
from skillyard_skills.executor.outcomes import FaultError, refused
from skillyard_skills.handler import Call, SkillError, UnreachableError
from skillyard_skills.pack import Entry
from skillyard_skills.pack.bindings import GrpcBinding
from skillyard_skills.pack.descriptors import method_path
from skillyard_skills.pack.placeholders import CALLER, Pattern

_OPTIONS = [
    ("grpc.enable_retries", 0),  # Only the skill's policy may repeat a call.
    ("grpc.enable_http_proxy", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
]
# The statuses by which a server turns a call away. After any other, it may have acted.
_REFUSALS = (
    StatusCode.INVALID_ARGUMENT,
    StatusCode.NOT_FOUND,
    StatusCode.ALREADY_EXISTS,
    StatusCode.PERMISSION_DENIED,
    StatusCode.UNAUTHENTICATED,
    StatusCode.FAILED_PRECONDITION,
    StatusCode.OUT_OF_RANGE,
    StatusCode.UNIMPLEMENTED,
)
_FAULTS = {
    StatusCode.DEADLINE_EXCEEDED: pb.FAULT_TIMEOUT,
    StatusCode.UNAVAILABLE: pb.FAULT_ANSWER_LOST,
    StatusCode.CANCELLED: pb.FAULT_ANSWER_LOST,
}


class GrpcHandler:
    def __init__(self, binding: GrpcBinding, entry: Entry) -> None:
        self._entry = entry
        self._method = entry.upstream or entry.rpc
        self._target = Pattern.read(binding.target, os.environ).fill({})
        self._metadata = {
            name.lower(): Pattern.header(source, os.environ)
            for name, source in binding.metadata.items()
        }
        self._channel = (
            grpc.secure_channel(self._target, grpc.ssl_channel_credentials(), _OPTIONS)
            if binding.tls
            else grpc.insecure_channel(self._target, _OPTIONS)
        )
        self._send: grpc.UnaryUnaryMultiCallable[bytes, Any] = self._channel.unary_unary(
            method_path(self._method),
            response_deserializer=GetMessageClass(self._method.output_type).FromString,
        )

    def __call__(self, call: Call, arguments: dict[str, Any]) -> Any:
        request, values = self._request(arguments), {CALLER: call.caller} | arguments
        metadata = tuple((name, value.fill(values)) for name, value in self._metadata.items())
        start, timeout = time.monotonic(), self._entry.policy.timeout
        self._connect(start + timeout / 2)
        try:
            response = self._send(request, start + timeout - time.monotonic(), metadata)
        except grpc.RpcError as error:
            code, said = error.code(), f"{error.code().name}: {error.details()}"
            if code in _REFUSALS:
                raise refused(self._entry.skill, code.name, said) from error
            raise FaultError(_FAULTS.get(code, pb.FAULT_CRASH), said) from error
        return known_fields(self._entry.rpc.output_type, stated_values(response))

    def _request(self, arguments: dict[str, Any]) -> bytes:
        pairs = zip(self._entry.rpc.input_type.fields, self._entry.skill.inputs, strict=True)
        fields = {field.name: arguments[p.name] for field, p in pairs if p.name in arguments}
        try:
            request = json_format.ParseDict(
                with_digits(fields), GetMessageClass(self._method.input_type)()
            )
        except json_format.ParseError as error:
            raise SkillError(f"the arguments do not fit {self._method.name}: {error}") from error
        held = stated_values(request)
        for name, exact in as_sent(held, fields).items():
            if exact != held[name]:
                raise SkillError(f"{name}: {self._method.name} would round {exact} to {held[name]}")
        return request.SerializeToString()

    def _connect(self, deadline: float) -> None:
        """gRPC reports "never connected" and "cut off halfway" alike, so connect first."""
        states = queue.SimpleQueue[ChannelConnectivity]()
        self._channel.subscribe(states.put, try_to_connect=True)
        try:
            while (left := deadline - time.monotonic()) > 0:
                if (state := states.get(timeout=left)) is ChannelConnectivity.READY:
                    return
                if state is ChannelConnectivity.TRANSIENT_FAILURE:
                    break
        except queue.Empty:
            pass
        finally:
            self._channel.unsubscribe(states.put)
        raise UnreachableError(f"{self._target}: no connection")
