"""The clients over real sockets, against the fake backend behind a gRPC server."""

import asyncio
import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import skillyard
from skillyard import AsyncClient, Client, UnavailableError
from skillyard.transport.grpc_backend import GrpcBackend
from skillyard_protos.status import Cause, Refusal
from skillyard_protos.v1 import catalog_pb2, executor_pb2, router_pb2
from skillyard_skills.executor.serving import Listener
from skillyard_skills.pack.descriptors import include, new_pool


class Served:
    """`faults` maps an RPC's name to a coroutine function that answers in the backend's place."""

    def __init__(self, backend):
        self.backend, self.listener, self.faults = backend, Listener(0), {}
        self.seconds_left = []

    async def answer(self, method, request, context):
        self.seconds_left.append(context.time_remaining())
        if fault := self.faults.get(method.name):
            return await fault(context)
        return await getattr(self.backend, re.sub(r"\B([A-Z])", r"_\1", method.name).lower())(
            request, 1
        )


@pytest.fixture
async def served(line):
    served, pool = Served(line), new_pool()
    for file in (catalog_pb2.DESCRIPTOR, router_pb2.DESCRIPTOR, executor_pb2.DESCRIPTOR):
        include(pool, file)
        for service in file.services_by_name.values():
            served.listener.add_methods(service.methods, served.answer)
    await served.listener.start(pool)
    yield served
    await served.listener.stop(0)


@pytest.fixture
async def client(served):
    async with AsyncClient(served.listener.address) as client:
        yield client


@pytest.fixture
def dead_address():
    """Bound, so that nobody else takes the port, and not listening."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{holder.getsockname()[1]}"


async def hang(context):
    await asyncio.Event().wait()


async def test_a_confirmed_call_with_a_deadline_on_every_rpc(served, client):
    result = await client.confirm(await client.ask("停止3号机"))
    assert (result.outcome, served.backend.calls) == ("done", [("stop", {"device": "M-03"})])
    assert all(0 < left < 31 for left in served.seconds_left)


async def test_threads_share_a_blocking_clients_connection(served):
    def speak():
        with Client(served.listener.address) as client, ThreadPoolExecutor(8) as threads:
            return [result.reply for result in threads.map(client.ask, ["3号机温度多少"] * 32)]

    assert await asyncio.to_thread(speak) == ["64.5°C"] * 32


async def test_the_catalogue_is_paged_and_fetched_once_a_release(served, client):
    whole = await served.backend.list_skills(catalog_pb2.ListSkillsRequest(), 1)
    pages = [
        catalog_pb2.ListSkillsResponse(skills=whole.skills[2:]),
        catalog_pb2.ListSkillsResponse(skills=whole.skills[:2], next_page_token="more"),
    ]

    async def next_page(context):
        return pages.pop()

    served.faults["ListSkills"] = next_page
    assert await client.skills() == await client.skills() == list(whole.skills)


async def test_a_dead_server(dead_address):
    async with AsyncClient(dead_address) as client:
        with pytest.raises(UnavailableError, match=f"{dead_address} cannot be reached"):
            await client.ask("转速调到1500")


async def test_a_call_that_was_never_sent_is_not_a_lost_answer(dead_address):
    backend = GrpcBackend(dead_address)
    with pytest.raises(UnavailableError, match="nothing was run"):
        await backend.execute(executor_pb2.ExecuteRequest(skill="stop"), 30)
    await backend.close()


async def test_a_deadline_before_the_call(served, client):
    served.faults["Rerank"] = hang
    with pytest.raises(skillyard.DeadlineExceededError):
        await client.ask("转速调到1500", timeout=0.3)
    assert served.backend.calls == []


async def test_a_server_that_dies_during_a_write(served, client):
    arrived = asyncio.Event()

    async def note_and_hang(context):
        arrived.set()
        await hang(context)

    served.faults["Execute"] = note_and_hang
    asking = asyncio.create_task(client.ask("转速调到1500"))
    await arrived.wait()
    await served.listener.stop(0)
    result = await asking
    assert (result.outcome, result.output) == ("unknown", None)


@pytest.mark.parametrize(
    ("rpc", "cause", "error"),
    [
        ("Recall", Cause.OVERLOADED, skillyard.OverloadedError),
        ("Recall", Cause.INVALID_REQUEST, skillyard.InvalidRequestError),
        ("Rerank", Cause.UNKNOWN_RELEASE, skillyard.NotFoundError),
        ("Rerank", Cause.INTERNAL, skillyard.SkillyardError),
        ("Execute", Cause.CONFIRMATION_INVALID, skillyard.ConfirmationError),
        ("Execute", Cause.UNAVAILABLE, UnavailableError),
    ],
)
async def test_refusals_become_errors(served, client, rpc, cause, error):
    served.faults[rpc] = Refusal(cause, "不行", retry_after=150).abort
    with pytest.raises(error, match="不行") as raised:
        await client.ask("转速调到1500")
    assert (raised.type, raised.value.refusal.retry_after) == (error, 150)


async def test_an_overloaded_server_is_asked_again_after_its_hint(served, client):
    times = []

    async def refuse_twice(context):
        times.append(time.monotonic())
        if len(times) == 2:
            del served.faults["Recall"]
        await Refusal(Cause.OVERLOADED, "忙", retry_after=0.05).abort(context)

    served.faults["Recall"] = refuse_twice
    assert (await client.ask("转速调到1500")).outcome == "done"
    assert times[1] - times[0] >= 0.045
