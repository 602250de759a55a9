"""Two servers' stores on one database, with a clock that the test moves."""

import asyncio
import contextlib
import secrets
from types import SimpleNamespace

import pytest
import sqlalchemy as sql

from loadtest.services import postgresql
from skillyard import UnavailableError
from skillyard.transport.deadline import Deadline
from skillyard_protos.v1.router_pb2 import Command, Conversation
from skillyard_server.sessions import store
from skillyard_server.sessions.exchanges import Exchange, Exchanges, Outline
from skillyard_server.sessions.history import History, Message, trail_of
from skillyard_server.sessions.leases import LeasedRows
from skillyard_server.sessions.store import KEPT_SECONDS, SessionStore, Speaker, packed, unpacked
from skillyard_server.settings import Settings
from skillyard_server.storage.database import StorageError
from skillyard_server.storage.site import Site

WANG, LI = Speaker("bot", "bot/wang"), Speaker("li", "li")


@pytest.fixture(scope="module", params=["sqlite", pytest.param("postgres", marks=pytest.mark.full)])
def database(request):
    if request.param == "sqlite":
        yield None
        return
    with postgresql() as (url, _):
        yield url


@pytest.fixture
def both(database, tmp_path):
    (tmp_path / "journal.key").write_text(key := secrets.token_hex(32))
    settings, pack = Settings(data_dir=tmp_path, database=database, journal_key=key), key[:8]
    with contextlib.ExitStack() as stack:
        sites = [stack.enter_context(contextlib.closing(Site(settings, pack))) for _ in range(2)]
        both = SimpleNamespace(now=1000.0)
        both.stores = [SessionStore(site, lambda: both.now) for site in sites]
        both.rows = [LeasedRows(each, "sessions", KEPT_SECONDS) for each in both.stores]
        assert all(each.db.tables for each in both.stores)
        yield both


async def save(rows, speaker, name, body):
    async with rows.held(speaker, name, Deadline(60)) as lease:
        await rows.save(lease, body)


def count(both, table):
    database = both.stores[0].db
    with database.reading() as db:
        return db.scalar(sql.select(sql.func.count()).select_from(database.tables[table]))


async def test_turns_go_one_at_a_time(both):
    async def turn(rows):
        async with rows.held(WANG, "s", Deadline(120)) as lease:
            await asyncio.sleep(0.005)
            await rows.save(lease, lease.body + b".")

    await asyncio.gather(*map(turn, both.rows * 8))
    assert await both.rows[0].read(WANG, "s") == b"." * 16


async def test_a_turn_waits_only_so_long_and_a_dead_servers_lease_runs_out(both):
    one, other = both.rows
    await save(one, WANG, "s", b"first")
    async with one.held(WANG, "s", Deadline(60)) as stale:
        with pytest.raises(UnavailableError, match="still being answered"):
            async with other.held(WANG, "s", Deadline(0.2)):
                pass
        await save(other, LI, "s", b"unhindered")
        both.now += 60
        await save(other, WANG, "s", b"second")
        with pytest.raises(StorageError, match="taken its place"):
            await one.save(stale, b"late")
    assert await one.read(WANG, "s") == b"second"


async def test_rows_expire_and_are_deleted(both):
    rows, exchanges = both.rows[0], Exchanges(both.stores[1])
    said = Message(False, "停机")
    history = History([said, Message(True, "确认吗？"), Message(False, "确认")])
    exchange = Exchange(Outline(both.now, trail_of([said]), "", "", False, False), b"asked")
    exchanges.add(WANG, "确认吗？", exchange)
    await save(rows, WANG, "s", b"kept")
    both.now += KEPT_SECONDS - 1
    assert (await rows.read(WANG, "s"), exchanges.take_up(WANG, history)) == (b"kept", exchange)
    both.now += 2
    assert (await rows.read(WANG, "s"), exchanges.take_up(WANG, history)) == (b"", None)
    async with rows.held(WANG, "s", Deadline(60)) as lease:
        assert lease.body == b""
    assert (count(both, "sessions"), count(both, "chat_exchanges")) == (0, 0)


async def test_a_token_pushes_out_only_its_own_oldest(both, monkeypatch):
    monkeypatch.setattr(store, "MAX_ROWS", 3)
    rows = both.rows[0]
    await save(rows, LI, "s", b"old")
    for name in "abcde":
        both.now += 60
        await save(rows, WANG, name, b"x")
    assert [await rows.read(WANG, name) for name in "abcde"] == [b"", b"", b"x", b"x", b"x"]
    assert await rows.read(LI, "s") == b"old"


def test_a_conversation_that_no_request_could_carry_is_not_kept():
    small = Conversation(subject=Command(text="停机"))
    assert unpacked(packed(small, 2000)) == small
    assert packed(Conversation(paged=[Command()] * 22), 2000) == b""
    assert packed(Conversation(language="x" * (1 << 20)), 2000) == b""
