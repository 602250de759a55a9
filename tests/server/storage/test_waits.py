"""A database or an executor that stops answering holds nobody up for long."""

import asyncio
import contextlib
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import sqlalchemy as sql

from loadtest.services import postgresql
from skillyard import TemporaryError, UnavailableError
from skillyard_protos.status import Cause
from skillyard_protos.v1.executor_pb2 import GetBreakersRequest
from skillyard_server.app import executor_process
from skillyard_server.settings import Settings
from skillyard_server.storage.database import Database, StorageError
from skillyard_skills.executor.control import ReleaseFiles, ReleaseSet
from skillyard_skills.pack import load_pack
from skillyard_skills.storage import databases
from skillyard_skills.storage.databases import Store
from tests.freezing import Proxy
from tests.kiln import KILN

GAVE_UP = (sql.exc.DBAPIError, sql.exc.TimeoutError)


@pytest.fixture(scope="module")
def url():
    with postgresql() as (url, _):
        yield url


@pytest.fixture
def proxy(url):
    with contextlib.closing(Proxy(sql.make_url(url).port)) as proxy:
        proxy.url = f"postgresql://skillyard@{proxy.address}/postgres"
        yield proxy


@pytest.fixture
def hurry(monkeypatch):
    """Shortens the named limits, for the part of a test that waits for them."""

    @contextlib.contextmanager
    def hurried(*names):
        with monkeypatch.context() as patch:
            for name in names:
                patch.setattr(databases, f"_{name}_SECONDS", 0.3)
            yield

    return hurried


def write(store, statement="SELECT 1", seconds=0):
    with store.writing(seconds) as db:
        return db.exec_driver_sql(statement).scalar()


def test_threads_do_not_each_wait_for_a_locked_file(tmp_path, hurry):
    path, tries = tmp_path / "a.db", []
    with hurry("LOCK"), contextlib.closing(Store(path, None, "a")) as store:
        sql.event.listen(store._engine, "begin", tries.append)
        with contextlib.closing(sqlite3.connect(path)) as other, ThreadPoolExecutor(6) as threads:
            other.execute("BEGIN EXCLUSIVE")
            waits = [threads.submit(write, store) for _ in range(40)]
            assert all(isinstance(wait.exception(), GAVE_UP) for wait in waits)
        assert len(tries) < 20
        assert write(store) == 1


@pytest.mark.full
@pytest.mark.parametrize(
    "moment", [b";", b"pg_advisory", b"SELECT 2"], ids=["ping", "lock", "query"]
)
def test_a_postgresql_that_falls_silent(tmp_path, proxy, hurry, monkeypatch, moment):
    monkeypatch.setattr(databases, "_CONNECT_SECONDS", 2)  # psycopg's least.
    with hurry("STATEMENT", "IDLE"), contextlib.closing(Store(tmp_path, proxy.url, "a")) as store:
        write(store)
        proxy.last_words = moment
        with pytest.raises(sql.exc.DBAPIError, match=r"did not answer|timeout expired"):
            write(store, "SELECT 2")
        proxy.thaw()
        assert write(store) == 1


@pytest.mark.full
def test_a_lost_commit_is_not_reported_as_no_change(tmp_path, proxy, hurry):
    with contextlib.closing(Database(tmp_path / "p" / "r.db", "registry", proxy.url)) as database:
        state = database.tables["state"]
        with (
            hurry("STATEMENT"),
            pytest.raises(StorageError, match="may have been stored") as raised,
            database.writing() as db,
        ):
            db.execute(state.update().values(revision=7))
            proxy.last_words = b"COMMIT"
        assert raised.value.refusal.cause == Cause.OUTCOME_UNKNOWN
        proxy.thaw()
        with database.writing() as db:
            assert db.scalar(sql.select(state.c.revision)) == 7


@pytest.mark.full
def test_a_server_that_froze_in_a_transaction_loses_the_lock(tmp_path, url, hurry):
    with (
        contextlib.closing(Store(tmp_path, url, "b")) as frozen,
        contextlib.closing(Store(tmp_path, url, "b")) as other,
    ):
        with frozen.writing(), hurry("LOCK"), pytest.raises(sql.exc.DBAPIError, match="lock time"):
            write(other)
        with hurry("IDLE"), pytest.raises(sql.exc.DBAPIError), frozen.writing():
            written = write(other)
        assert written == 1


@pytest.mark.full
def test_slow_work_is_given_its_time(tmp_path, url, hurry):
    with hurry("STATEMENT"), contextlib.closing(Store(tmp_path, url, "c")) as store:
        assert write(store, "SELECT 1 FROM pg_sleep(0.6)", seconds=60) == 1
        with pytest.raises(sql.exc.DBAPIError):
            write(store, "SELECT 1 FROM pg_sleep(60)")


@pytest.mark.full
async def test_a_frozen_executor_is_replaced_and_does_not_hold_up_the_end(tmp_path, monkeypatch):
    # The checks must outlast the second that the channel may wait before it reconnects.
    for name, value in {"_WATCH_SECONDS": 0.1, "_MISSED_CHECKS": 25, "_STOP_SECONDS": 0.2}.items():
        monkeypatch.setattr(executor_process, name, value)
    settings = Settings(skills=KILN, data_dir=tmp_path)
    initial_releases = executor_process.initial_releases(load_pack(KILN))
    async with executor_process.executor_process(settings, initial_releases) as executor:
        first = psutil.Process(executor._pipes.process.pid)
        first.suspend()
        async with asyncio.timeout(60):
            while True:
                with contextlib.suppress(TemporaryError):
                    assert (await executor.get_breakers(GetBreakersRequest(), 60)).states
                    break
                await asyncio.sleep(0.05)
        assert not first.is_running()

        (second := psutil.Process(executor._pipes.process.pid)).suspend()
        more_than_a_pipe_holds = ReleaseFiles(files={"a": "a" * (1 << 20)}, code=0)
        releases = ReleaseSet(releases={"": more_than_a_pipe_holds}, in_force=[""])
        telling = asyncio.create_task(executor.load_releases(releases))
        await asyncio.sleep(0.1)
    assert not second.is_running()
    with pytest.raises(UnavailableError):
        await telling
