"""A server's spans, as OTLP's own gRPC service receives them on a socket."""

import os
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as otlp
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2_grpc as otlp_grpc

from skillyard_protos.v1.access_pb2 import CreateTokenRequest
from tests.kiln import kiln_up

pytestmark = pytest.mark.full

STEPS = ["normalize", "recall", "rerank", "gate", "execute"]


class Receiver(otlp_grpc.TraceServiceServicer):
    def __init__(self):
        self.batches = []

    def Export(self, request, context):
        self.batches += request.resource_spans
        return otlp.ExportTraceServiceResponse()

    def spans(self, trace_id):
        spans = (span for b in self.batches for scope in b.scope_spans for span in scope.spans)
        return [span for span in spans if span.trace_id.hex() == trace_id]


def attributes(holder):
    return {each.key: each.value.string_value for each in holder.attributes}


def test_each_turn_arrives_with_its_steps_and_no_secret_by_the_time_the_server_stops(tmp_path):
    with ThreadPoolExecutor(1) as threads:
        server, receiver = grpc.server(threads), Receiver()
        otlp_grpc.add_TraceServiceServicer_to_server(receiver, server)
        endpoint = f"http://127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
        server.start()
        with kiln_up(tmp_path, env=os.environ | {"SKILLYARD_OTLP_ENDPOINT": endpoint}) as kiln:
            issue = CreateTokenRequest(name="li", credentials={"mes": "mes-password-77"})
            token = kiln.call(issue).secret
            with kiln.client(token=token) as client:
                read = client.ask("1号烘箱湿度多少")
                two = client.ask("1号烘箱湿度多少，然后查一下2号烘箱用了多少电")
                secret = client.ask("用密码864209解锁面板")
        server.stop(0).wait()

    turn, *steps = receiver.spans(read.trace_id)
    assert [span.name for span in (turn, *steps)] == ["skillyard.turn", *STEPS]
    assert (turn.parent_span_id, {s.parent_span_id for s in steps}) == (b"", {turn.span_id})
    assert len({span.span_id for span in (turn, *steps)}) == 6
    assert turn.start_time_unix_nano <= steps[0].start_time_unix_nano < steps[-1].end_time_unix_nano
    assert attributes(turn)["skillyard.text"] == "1号烘箱湿度多少"
    assert attributes(turn)["skillyard.caller"] == "li"
    assert attributes(receiver.batches[0].resource)["service.name"] == "skillyard"

    ran = [attributes(span) for span in receiver.spans(two.trace_id) if span.name == "execute"]
    assert [each["skillyard.skill"] for each in ran] == ["query_humidity", "query_power"]

    assert secret.output["ticket"] == "ticket-864209"
    assert receiver.spans(secret.trace_id)
    sent = b"".join(batch.SerializeToString() for batch in receiver.batches)
    assert not [each for each in ("864209", token, "mes-password-77") if each.encode() in sent]
