"""The console closes a connection whose peer has stopped talking or listening."""

import asyncio
import contextlib
from urllib.parse import urlsplit

import pytest

from skillyard_protos.v1.router_pb2 import HandleResponse
from skillyard_server.console import connection
from skillyard_server.console.server import console, metrics_port
from skillyard_server.settings import Settings

IDLE = 0.3
HEAD = b"POST /v1/Handle HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
REQUEST = HEAD + b"Content-Length: 2\r\n\r\n{}"


@contextlib.asynccontextmanager
async def serving(reply="", seconds=0):
    async def call(*_):
        await asyncio.sleep(seconds)
        return HandleResponse(reply=reply)

    async def connect(sent):
        reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(url).port)
        stack.callback(writer.close)
        writer.write(sent)
        return reader, writer

    async with console(call, str, Settings(console_port=0)) as url, asyncio.timeout(60):
        with contextlib.ExitStack() as stack:
            yield connect


async def until_closed(reader):
    received = bytearray()
    with contextlib.suppress(ConnectionError):
        while part := await reader.read(1 << 20):
            received += part
    return received


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(connection, "IDLE_SECONDS", IDLE)


@pytest.mark.parametrize("sent", [b"", HEAD])
async def test_a_peer_that_sends_no_whole_request(impatient, sent):
    async with serving() as connect:
        reader, _ = await connect(sent)
        assert await until_closed(reader) == b""


async def test_a_byte_now_and_then_does_not_keep_it_open(impatient):
    async with serving("done") as connect:
        reader, writer = await connect(REQUEST)
        await reader.readuntil(b"done")
        writer.write(HEAD + b"X: ")
        closed = asyncio.create_task(until_closed(reader))
        while not closed.done():
            writer.write(b"x")
            await asyncio.wait([closed], timeout=IDLE / 10)
        assert b"HTTP" not in closed.result()


async def test_a_peer_that_does_not_read_its_answer(impatient):
    async with serving("x" * (32 << 20)) as connect:
        reader, _ = await connect(REQUEST)
        await reader.readuntil(b"200 OK")
        await asyncio.sleep(6 * IDLE)
        assert len(await until_closed(reader)) < 32 << 20


async def test_a_slow_answer_is_waited_for(impatient):
    async with serving("done", 3 * IDLE) as connect:
        reader, _ = await connect(REQUEST)
        assert b"done" in await until_closed(reader)


async def test_idle_connections_give_way_to_a_new_one(monkeypatch):
    monkeypatch.setattr(connection, "MAX_CONNECTIONS", 3)
    monkeypatch.setattr(connection, "IDLE_SECONDS", 600)
    async with serving("done") as connect:
        (oldest, _), *_ = [await connect(b"") for _ in range(3)]
        reader, _ = await connect(REQUEST)
        assert b"200 OK" in await reader.readuntil(b"done")
        assert await until_closed(oldest) == b""


async def test_the_metrics_port_closes_an_idle_connection_too(impatient):
    async with metrics_port(bytes, "127.0.0.1", 0) as address, asyncio.timeout(60):
        reader, writer = await asyncio.open_connection(*address.split(":"))
        with contextlib.closing(writer):
            assert await until_closed(reader) == b""
