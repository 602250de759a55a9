"""Skills bound to an existing gRPC method, against a real server."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import grpc
import pytest
from google.protobuf.json_format import MessageToDict
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.values import from_struct
from skillyard_skills.pack import PackError
from tests.skills.depot import LEGACY, closed_port


@pytest.fixture
def site(monkeypatch):
    site = SimpleNamespace(requests=[], reply=b"")

    class Any(grpc.GenericRpcHandler):
        def service(self, details):
            def answer(request, context):
                site.requests.append((details.method, request, dict(context.invocation_metadata())))
                if isinstance(site.reply, StatusCode):
                    context.abort(site.reply, "said so")
                return site.reply

            return grpc.unary_unary_rpc_method_handler(answer)

    with ThreadPoolExecutor(1) as threads:
        site.server = grpc.server(threads, [Any()])
        monkeypatch.setenv("STORE", f"127.0.0.1:{site.server.add_insecure_port('127.0.0.1:0')}")
        site.server.start()
        yield site
        site.server.stop(0).wait()


def rpc(method="/legacy.Store/Send", target="${STORE}", **rest):
    return {"grpc": {"target": target, "method": method, **rest}}


def message(store, name):
    return GetMessageClass(store.pack.pool.FindMessageTypeByName(name))


async def test_fields_are_matched_by_name(site, depot):
    store = depot(rpc(metadata={"X-Note": "{note}"}))
    slip = message(store, "legacy.Slip")(clerk="wang", lines=[{"shelf": "2", "item": "bolt"}])
    site.reply = slip.SerializeToString()
    answer = await store.call(note="急\n", amount=2.5)
    expected = {"serial_number": 0, "lines": [{"item": "bolt"}], "dock": ""}
    assert from_struct(answer.result) == expected
    ((method, request, metadata),) = site.requests
    assert (method, metadata["x-note"]) == ("/legacy.Store/Send", "%E6%80%A5%0A")
    parcel = MessageToDict(message(store, "legacy.Parcel").FromString(request))
    assert parcel == {"item": "bolt", "note": "急\n", "amount": 2.5}


async def test_the_method_is_the_cards_own_by_default(site, depot):
    store = depot(rpc(method=""))
    site.reply = message(store, "depot.v1.Receipt")(serial_number=7).SerializeToString()
    assert (await store.call()).result["serial_number"] == 7
    assert site.requests[0][0] == "/depot.v1.Depot/Ship"


async def test_only_a_refusal_is_known_to_have_changed_nothing(site, depot):
    store, failed, unknown = depot(rpc()), pb.OUTCOME_FAILED, pb.OUTCOME_UNKNOWN
    stranger = message(store, "legacy.Slip")(dock="D-9").SerializeToString()
    for site.reply, outcome, fault, failure in [
        (StatusCode.NOT_FOUND, failed, pb.FAULT_REPORTED, "NOT_FOUND"),
        (StatusCode.OUT_OF_RANGE, failed, pb.FAULT_REPORTED, "OUT_OF_RANGE: said so"),
        (StatusCode.INTERNAL, unknown, pb.FAULT_CRASH, "INTERNAL: said so"),
        (StatusCode.UNAVAILABLE, unknown, pb.FAULT_ANSWER_LOST, "UNAVAILABLE"),
        (StatusCode.DEADLINE_EXCEEDED, unknown, pb.FAULT_TIMEOUT, "DEADLINE_EXCEEDED"),
        (stranger, unknown, pb.FAULT_CONTRACT, "the response breaks"),
    ]:
        site.requests.clear()
        answer = await store.call()
        assert (answer.outcome, answer.fault, len(site.requests)) == (outcome, fault, 1)
        assert answer.failure.startswith(failure)


async def test_no_connection_is_a_failure(depot):
    with closed_port() as address:
        store = depot(rpc(target=address))
        for _ in range(2):
            answer = await store.call()
            assert (answer.outcome, answer.fault) == (pb.OUTCOME_FAILED, pb.FAULT_UNREACHABLE)


@pytest.mark.parametrize(
    ("binding", "old", "new", "cause"),
    [
        (rpc("Store/Post"), "", "", "method: no RPCs"),
        (rpc(target="{item}:1"), "", "", "target: expected HOST:PORT"),
        (rpc(), "string note", "string remark", "method: legacy.Parcel has no field note"),
        (rpc(), "float amount", "int32 amount", "method: .*amount differ in type"),
        (rpc(), "optional bool", "bool", "method: legacy.Parcel.urgent could be sent as a zero"),
    ],
)
async def test_a_faulty_binding_is_found_before_any_call(site, depot, binding, old, new, cause):
    with pytest.raises(PackError, match=rf"pack.yaml: bindings.\w+.grpc.{cause}"):
        depot(binding, legacy=LEGACY.replace(old, new))
