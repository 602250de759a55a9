"""Calls an existing gRPC method for a skill, matching the fields by name."""

import contextlib
import os
import queue
import threading
import time
from typing import Any

import grpc
from google.protobuf import json_format
from google.protobuf.message_factory import GetMessageClass
from grpc import ChannelConnectivity, StatusCode

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.values import with_digits
from skillyard_skills.bindings.answers import from_message
from skillyard_skills.bindings.caller import filled_headers
from skillyard_skills.bindings.contents import MAX_MESSAGE_BYTES, files_among, with_foreign_files
from skillyard_skills.bindings.handler import Call, SkillError, UnreachableError
from skillyard_skills.bindings.messages import as_sent, stated_values
from skillyard_skills.bindings.outcomes import FaultError, refused
from skillyard_skills.pack import Entry
from skillyard_skills.pack.bindings import GrpcBinding
from skillyard_skills.pack.descriptors import method_path
from skillyard_skills.pack.placeholders import Pattern

_OPTIONS = [
    ("grpc.enable_retries", 0),  # Only the skill's policy may repeat a call.
    ("grpc.enable_http_proxy", 0),
    ("grpc.use_local_subchannel_pool", 1),  # A new channel is then a new connection.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
]
# gRPC's thread watches a channel for a moment after `unsubscribe`, and raises if it is closed.
_UNWATCHED_SECONDS = 2.0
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
        self._credentials = grpc.ssl_channel_credentials() if binding.tls else None
        larger = [("grpc.max_receive_message_length", MAX_MESSAGE_BYTES)]
        self._options = _OPTIONS + (larger if files_among(entry.skill.outputs) else [])
        # A call has its channel to itself, so closing one that has gone silent cuts off no other.
        self._idle = queue.LifoQueue[grpc.Channel]()

    def __call__(self, call: Call, arguments: dict[str, Any]) -> Any:
        request = self._request(with_foreign_files(self._entry.skill.inputs, arguments))
        metadata = tuple(filled_headers(self._metadata, call, arguments).items())
        start, timeout = time.monotonic(), self._entry.policy.timeout
        channel = self._connected(start + timeout / 2)
        send: grpc.UnaryUnaryMultiCallable[bytes, Any] = channel.unary_unary(
            method_path(self._method),
            response_deserializer=GetMessageClass(self._method.output_type).FromString,
        )
        code = StatusCode.OK
        try:
            response = send(request, start + timeout - time.monotonic(), metadata)
        except grpc.RpcError as error:
            code, said = error.code(), f"{error.code().name}: {error.details()}"
            if code in _REFUSALS:
                raise refused(self._entry.skill, code.name, said) from error
            raise FaultError(_FAULTS.get(code, pb.FAULT_CRASH), said) from error
        finally:
            self._idle.put(channel)
            if code == StatusCode.DEADLINE_EXCEEDED:
                self._close_idle()
        return from_message(self._entry, response)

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

    def _connected(self, deadline: float) -> grpc.Channel:
        """gRPC reports "never connected" and "cut off halfway" alike, so connect first."""
        try:
            channel = self._idle.get_nowait()
        except queue.Empty:
            channel = (
                grpc.secure_channel(self._target, self._credentials, self._options)
                if self._credentials
                else grpc.insecure_channel(self._target, self._options)
            )
        if (state := _settled(channel, deadline)) is ChannelConnectivity.READY:
            return channel
        self._idle.put(channel)
        if state is None:
            self._close_idle()
        raise UnreachableError(f"{self._target}: no connection")

    def _close_idle(self) -> None:
        """gRPC would go on using a connection whose peer has vanished without a word."""
        with contextlib.suppress(queue.Empty):
            while True:
                closing = threading.Timer(_UNWATCHED_SECONDS, self._idle.get_nowait().close)
                closing.daemon = True
                closing.start()


def _settled(channel: grpc.Channel, deadline: float) -> ChannelConnectivity | None:
    """Whether it has connected or failed to. None if it has done neither in time."""
    states = queue.SimpleQueue[ChannelConnectivity]()
    channel.subscribe(states.put, try_to_connect=True)
    try:
        with contextlib.suppress(queue.Empty):
            while (left := deadline - time.monotonic()) > 0:
                state = states.get(timeout=left)
                if state in (ChannelConnectivity.READY, ChannelConnectivity.TRANSIENT_FAILURE):
                    return state
        return None
    finally:
        channel.unsubscribe(states.put)
