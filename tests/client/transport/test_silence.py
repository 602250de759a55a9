"""A peer that falls silent is noticed, and the caller is told truly what may have happened."""

import asyncio
import contextlib
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from skillyard import AnswerLostError, AsyncClient, Client, TemporaryError, UnavailableError
from skillyard.transport import channels
from skillyard.transport.grpc_backend import GrpcBackend
from skillyard_protos.v1.executor_pb2 import ExecuteRequest
from skillyard_protos.v1.registry_pb2 import BackupRequest, PublishRequest
from skillyard_protos.v1.router_pb2 import HandleRequest
from tests.client.transport.test_network import hang, served  # noqa: F401
from tests.freezing import Proxy

FOREVER = 3600


@pytest.fixture
def hurried(monkeypatch):
    """The SDK's own options, with its waits for a silent peer a tenth as long."""
    waits = ("keepalive_time", "timeout", "min_reconnect")
    options = [(k, v // 10 if any(w in k for w in waits) else v) for k, v in channels._OPTIONS]
    monkeypatch.setattr(channels, "_OPTIONS", options)


@pytest.fixture
def server(served):  # noqa: F811
    return served


@pytest.fixture
def proxy(server):
    with contextlib.closing(Proxy(server.listener.port)) as proxy:
        yield proxy


async def test_a_link_that_dies_in_a_write_and_comes_back(hurried, server, proxy):
    async def freeze(context):
        proxy.frozen = True
        await hang(context)

    async with asyncio.timeout(60), AsyncClient(proxy.address, timeout=FOREVER) as client:
        server.faults["Execute"] = freeze
        assert (await client.ask("转速调到1500")).outcome == "unknown"
        with pytest.raises(UnavailableError, match="nothing was run"):
            await client.ask("转速调到1500")
        server.faults.clear()
        proxy.thaw()
        while not server.backend.calls:
            with contextlib.suppress(UnavailableError):
                assert (await client.ask("转速调到1500")).outcome == "done"
            await asyncio.sleep(0.05)


async def test_a_write_is_not_sent_to_a_peer_that_is_silent_already(server, proxy):
    backend = GrpcBackend(proxy.address)
    await backend.reach(FOREVER)
    proxy.frozen = True
    with pytest.raises(TemporaryError):
        await backend.execute(ExecuteRequest(skill="set_speed"), 0.2)
    await backend.close()


@pytest.mark.parametrize("cut", ["deadline", "hanging up"])
@pytest.mark.parametrize(
    ("request_", "error"),
    [
        (HandleRequest(text="停止3号机"), AnswerLostError),
        (ExecuteRequest(skill="stop"), AnswerLostError),
        (PublishRequest(), AnswerLostError),
        (HandleRequest(text="停止3号机", route_only=True), TemporaryError),
        (BackupRequest(), TemporaryError),
    ],
)
async def test_only_a_harmless_request_that_is_cut_off_changed_nothing(
    server, request_, error, cut
):
    async def fail(context):
        codes = grpc.StatusCode
        await context.abort(codes.DEADLINE_EXCEEDED if cut == "deadline" else codes.UNAVAILABLE)

    for service in request_.DESCRIPTOR.file.services_by_name.values():
        server.listener.add_methods(service.methods, server.answer)
    server.faults[request_.DESCRIPTOR.name.removesuffix("Request")] = fail
    backend = GrpcBackend(server.listener.address)
    with pytest.raises(error):
        await backend.call(request_, FOREVER)
    await backend.close()


@pytest.mark.full
async def test_a_long_call_outlasts_a_server_that_hangs_up_on_pings(monkeypatch):
    async def slowly(request, context):
        await asyncio.sleep(3.5)
        return b"done"

    monkeypatch.setattr(channels, "_HEARTBEAT_SECONDS", 0.1)
    options = dict(channels._OPTIONS) | {"grpc.keepalive_time_ms": 400}
    monkeypatch.setattr(channels, "_OPTIONS", list(options.items()))
    methods = {"Slow": grpc.unary_unary_rpc_method_handler(slowly)}
    handler = grpc.method_handlers_generic_handler("a.B", methods)
    plain = grpc.aio.server(handlers=[handler], options=[("grpc.http2.max_ping_strikes", 1)])
    port = plain.add_insecure_port("127.0.0.1:0")
    await plain.start()
    with contextlib.closing(channels.Channel(f"127.0.0.1:{port}", None)) as channel:
        assert await channel.call("/a.B/Slow", b"", FOREVER) == b"done"
    await plain.stop(0)


async def test_clients_on_several_loops_log_nothing(server, caplog):
    address, text = server.listener.address, "3号机温度多少"

    async def waiting():
        async with AsyncClient(address) as client:
            return [(await client.ask(text)).reply for _ in range(10)]

    def blocking():
        with Client(address) as client:
            return [client.ask(text).reply for _ in range(10)]

    loop = asyncio.get_running_loop()
    with ThreadPoolExecutor(4) as threads:
        speakers = [blocking, lambda: asyncio.run(waiting())] * 2
        replies = await asyncio.gather(*(loop.run_in_executor(threads, s) for s in speakers))
    assert replies == [["64.5°C"] * 10] * 4
    assert [record for record in caplog.records if record.name == "asyncio"] == []
