"""A server in this process, with tiny random models, where its queues can be watched."""

import asyncio
import json

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from loadtest.random_encoder import write_random_encoder
from loadtest.random_model import write_random_checkpoint
from skillyard import AsyncClient, InvalidRequestError, OverloadedError, UnavailableError
from skillyard_protos.v1.router_pb2 import RecallRequest
from skillyard_server.api.grpc_server import Server
from skillyard_server.app.engine import start_engine
from skillyard_server.labels import Label
from skillyard_server.settings import Settings
from skillyard_skills.pack import load_pack

pytestmark = pytest.mark.full

TOPICS = ["温度", "湿度", "压力", "转速", "电流", "产量"]


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    write_random_encoder(folder / "encoder", "tiny")
    write_random_checkpoint(folder / "model", "tiny")
    tools = [{"name": t, "effect": "read", "examples": [f"查{t}", f"{t}多少"]} for t in TOPICS]
    (folder / "tools.json").write_text(json.dumps(tools))
    models = {"profile": "cpu", "encoder": str(folder / "encoder"), "model": str(folder / "model")}
    models["rerank"] = "pointwise"  # A cascade would leave a random model out.
    pack = load_pack(folder / "tools.json")
    return lambda labels=(), **more: start_engine(
        pack, Settings(**models | more), executing=False, labels=labels
    )


@pytest.fixture
async def server():
    server = Server(0)
    await server.start()
    yield server
    await server.stop()


async def health(server):
    async with grpc.aio.insecure_channel(server.address) as channel:
        response = await health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
    return response.ServingStatus.Name(response.status)


async def test_it_is_ready_only_after_warming_up(server, start):
    async with AsyncClient(server.address) as client, start() as engine:
        assert await health(server) == "NOT_SERVING"
        with pytest.raises(UnavailableError, match="is starting"):
            await client.route("温度多少")
        await server.serve(engine)
        assert await health(server) == "SERVING"
        assert (await client.route("温度多少")).skill == "温度"


async def test_concurrent_callers_share_batches_and_get_their_own_answers(server, start):
    texts = [f"看看{topic}{'呀' * extra}" for topic in TOPICS for extra in range(6)]
    async with AsyncClient(server.address) as client, start() as engine:
        await server.serve(engine)
        before = engine.models.stats["model"]
        together = await asyncio.gather(*map(client.route, texts))
        assert engine.models.stats["model"].batches - before.batches < len(texts)
        for text, shared in zip(texts, together, strict=True):
            for a, b in zip(shared.candidates, (await client.route(text)).candidates, strict=True):
                assert dict(a.signals) == pytest.approx(dict(b.signals), abs=1e-4)


async def test_rerank_reads_the_encoder_pass_of_recall(start):
    async with start() as engine:
        before = engine.models.stats["encoder"].items
        await AsyncClient(engine).route("看看压力")
        assert engine.models.stats["encoder"].items == before + 1


async def test_past_its_bound_the_queue_refuses_with_a_hint(start):
    async with start(queue_length=4) as engine:
        recalls = (engine.recall(RecallRequest(text=f"温度{'呀' * n}"), 60) for n in range(9))
        answers = await asyncio.gather(*recalls, return_exceptions=True)
    assert [isinstance(answer, OverloadedError) for answer in answers] == [False] * 4 + [True] * 5
    assert answers[-1].retry_after > 0


async def test_a_long_sentence_is_split_by_candidate_until_one_cannot_fit(start):
    async with start(batch_tokens=400) as engine:
        client = AsyncClient(engine)
        result = await client.route("温度" * 100)
        assert all("verdict" in candidate.signals for candidate in result.candidates)
        with pytest.raises(InvalidRequestError, match="too long for the model"):
            await client.route("温度" * 300)


@pytest.mark.parametrize("mode", ["pointwise", "cascade", "listwise"])
async def test_each_mode_calibrates(start, mode):
    labels = [Label(f"{verb}{topic}", topic) for topic in TOPICS for verb in ("看看", "报告门口")]
    labels += [Label(f"门口那棵{thing}", None) for thing in "树草花"]
    async with start(labels, rerank=mode) as engine:
        assert len(engine.release.outcomes) == len(labels)
        assert "verdict" in engine.release.fitted.confidence.weights
        assert (await AsyncClient(engine).route("温度多少")).skill == "温度"
