import asyncio
from functools import partial
from urllib.request import ProxyHandler, build_opener

import grpc
import pytest
from prometheus_client.parser import text_string_to_metric_families

from skillyard import AsyncClient
from skillyard_protos.status import Cause, Refusal
from skillyard_protos.v1.router_pb2 import HandleRequest
from skillyard_protos.v1.router_pb2_grpc import RouterServiceStub
from skillyard_skills.pack.scaffold import scaffold
from tests.processes import up

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("metrics")
    scaffold(folder / "pack")
    with up(folder, "--metrics-port=0", "--skills", folder / "pack") as running:
        yield running


def scrape(server):
    with build_opener(ProxyHandler({})).open(f"http://{server.metrics}/metrics") as page:
        families = text_string_to_metric_families(page.read().decode())
    return {
        " ".join([s.name.removeprefix("skillyard_"), *s.labels.values()]): s.value
        for family in families
        for s in family.samples
    }


async def test_each_request_is_counted_once(server):
    async with grpc.aio.insecure_channel(server.target) as channel:
        handle, earlier = partial(RouterServiceStub(channel).Handle, metadata=server.metadata), None
        for text in ("1号烘箱温度设为900度", "90度", "2号烘箱温度设为900度"):
            earlier = (await handle(HandleRequest(text=text, conversation=earlier))).conversation
        with pytest.raises(grpc.aio.AioRpcError):
            await handle(HandleRequest(text=" "))
    async with AsyncClient(server.target) as client:
        assert (await client.ask("2号烘箱设的是多少度")).outcome == "failed"
    expected = {
        "rpc_seconds_count Handle": 3,
        "rpc_errors_total Handle INVALID_REQUEST": 1,
        "step_seconds_count rerank": 2,
        "decisions_total ask_argument": 2,
        "skill_calls_total done set_target": 1,
        "skill_calls_total failed query_target": 1,
        "skill_seconds_count set_target": 1,
        "breaker_state set_target": 1,
        "cache_lookups_total embeddings hit": 1,
        "queue_depth encoder": 0,
    }
    seen = scrape(server)
    assert {name: seen.get(name) for name in expected} == expected
    assert seen["batch_items_sum encoder"] >= seen["batch_items_count encoder"] > 0
    assert not [name for name in seen if "烘箱" in name or "O-1" in name]


async def test_a_flood_is_refused_with_a_hint_and_then_all_is_well(server):
    async with grpc.aio.insecure_channel(server.target) as channel:
        handle = partial(RouterServiceStub(channel).Handle, metadata=server.metadata)
        requests = [
            HandleRequest(text=f"{n}{'交接班记录' * 300}", route_only=True) for n in range(60)
        ]
        calls = [handle(request, timeout=3) for request in requests]
        answers = await asyncio.gather(*calls, return_exceptions=True)
        refusals = [Refusal.from_error(a) for a in answers if isinstance(a, grpc.aio.AioRpcError)]
        assert any(r and r.cause == Cause.OVERLOADED and r.retry_after > 0 for r in refusals)
        assert (await handle(HandleRequest(text="1号烘箱设的是多少度"), timeout=60)).reply
