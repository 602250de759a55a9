import asyncio
import socket

import pytest

from skillyard_server.routing import workers
from skillyard_server.routing.workers import Channel, Worker


@pytest.fixture
async def ends():
    channels = [Channel(*await asyncio.open_unix_connection(sock=s)) for s in socket.socketpair()]
    worker = Worker(channels[0])
    taking = asyncio.create_task(worker.take_answers())
    await asyncio.sleep(0)
    yield worker, taking, channels[1]
    taking.cancel()
    for channel in channels:
        channel.close()
    await asyncio.sleep(0)


async def test_answers_find_their_askers_and_an_end_leaves_nobody_waiting(ends):
    worker, taking, other = ends
    asked = [worker.ask(job, 1) for job in "abc"]
    first, second, _ = [await other.receive() for _ in asked]
    for number, job, _ in (second, first):
        other.send((number, job.upper()))
    other.close()
    assert await asyncio.gather(*asked) == ["A", "B", None]
    assert await taking == "has ended"


async def test_it_is_late_until_it_answers_what_was_given_up(ends):
    worker, _, other = ends
    worker.ask("a", 1).cancel()
    later = worker.ask("b", 1)
    assert worker.is_late
    other.send((0, "A"))
    other.send((1, "B"))
    assert (await later, worker.is_late) == ("B", False)


async def test_one_that_only_passes_is_given_up(ends, monkeypatch):
    monkeypatch.setattr(workers, "_PASSING_SECONDS", 0.01)
    worker, taking, other = ends
    for number, answer in enumerate([None, "A", None, None]):
        assert not taking.done()
        other.send((number, answer))
        assert await worker.ask("a", 1) == answer
        await asyncio.sleep(0.02)
    assert "not the server's" in await taking
