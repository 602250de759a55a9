"""Sends each trace to an OpenTelemetry collector: a span for the turn, and one for each step."""

import json
import secrets
from collections.abc import Mapping
from typing import Any

from google.protobuf.struct_pb2 import Struct
from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import SpanContext, Status, StatusCode, TraceFlags

from skillyard.steps.stages import verdict
from skillyard_protos.v1.router_pb2 import Command
from skillyard_protos.v1.trace_pb2 import Trace
from skillyard_protos.values import from_struct

_TIMEOUT_SECONDS = 3
# Spans hold what people said, and a site's web proxy is there for downloads.
_OPTIONS: Any = (("grpc.enable_http_proxy", 0),)


class Exporter:
    """It never waits for the collector. Spans that pile up are dropped."""

    def __init__(self, endpoint: str) -> None:
        exporter = OTLPSpanExporter(endpoint, timeout=_TIMEOUT_SECONDS, channel_options=_OPTIONS)
        self._spans = BatchSpanProcessor(exporter, 16384)
        self._resource = Resource.create({"service.name": "skillyard"})

    def close(self) -> None:
        self._spans.shutdown()

    def export(self, trace: Trace) -> None:
        at = trace.start_time.ToNanoseconds()
        about = {"text": trace.request.text, "caller": trace.request.caller}
        about |= {"release": trace.response.release, "reply": trace.response.reply}
        turn = self._span(
            trace, "skillyard.turn", None, at, trace.duration.ToNanoseconds(), about, trace.error
        )
        asked = trace.request.conversation.pending
        earlier = [
            stage for command in (asked.command, *asked.remaining) for stage in command.stages
        ]
        for command in trace.response.commands:
            # Only lengths are recorded, so the steps are laid end to end.
            for stage in (stage for stage in command.stages if stage not in earlier):
                took = stage.duration.ToNanoseconds()
                facts = {"outcome": stage.outcome, **_details(command, stage.name)}
                failure = command.execution.failure if stage.name == "execute" else ""
                self._span(trace, stage.name, turn, at, took, facts, failure)
                at += took

    def _span(
        self,
        trace: Trace,
        name: str,
        parent: SpanContext | None,
        start: int,
        nanoseconds: int,
        attributes: Mapping[str, Any],
        error: str,
    ) -> SpanContext:
        flags = TraceFlags(TraceFlags.SAMPLED)
        context = SpanContext(int(trace.id, 16), secrets.randbits(63) + 1, False, flags)
        span = ReadableSpan(
            name,
            context,
            parent,
            self._resource,
            {f"skillyard.{key}": value for key, value in attributes.items()},
            status=Status(StatusCode.ERROR, error) if error else Status(),
            start_time=start,
            end_time=start + nanoseconds,
        )
        self._spans.on_end(span)
        return context


def _details(command: Command, step: str) -> dict[str, Any]:
    if step not in ("gate", "execute"):
        return {}
    call = {"skill": command.skill, "arguments": _json(command.arguments)}
    if step == "gate":
        confidences = {"confidence": command.confidence, "call_confidence": command.call_confidence}
        return {**call, "decision": verdict(command), **confidences}
    ran = command.execution
    return {**call, "result": _json(ran.result), "attempts": ran.attempts, "fallback": ran.fallback}


def _json(value: Struct) -> str:
    return json.dumps(from_struct(value), ensure_ascii=False)
