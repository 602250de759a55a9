"""Traces that format 1 knew only by their first command are found by each."""

import contextlib
import sqlite3
import zlib
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
import sqlalchemy as sql

from loadtest.services import postgresql
from skillyard_protos.v1.trace_pb2 import SearchTracesRequest, Trace
from skillyard_server.storage import database
from skillyard_server.storage.database import Database, StorageError
from skillyard_server.traces.calls import attempts, failures
from skillyard_server.traces.store import TraceStore

DONE = {"skill": "a", "decision": "DECISION_EXECUTE", "execution": {"outcome": "OUTCOME_DONE"}}
LATE = {"outcome": "OUTCOME_FAILED", "fault": "FAULT_TIMEOUT"}
TRACES = [
    Trace(id="1" * 32, response={"commands": [DONE, DONE | {"skill": "b", "execution": LATE}]}),
    Trace(id="2" * 32, error="UNAVAILABLE: no executor"),
    Trace(id="3" * 32, request={"route_only": True}, response={"commands": [{"skill": "b"}]}),
]


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.full)])
def url(request):
    with postgresql() if request.param == "postgresql" else contextlib.nullcontext([None]) as found:
        yield found[0]


def write_format_1(folder, url):
    (scripts := folder / "migrations" / "traces").mkdir(parents=True)
    (scripts / "1.py").write_bytes((database._MIGRATIONS / "traces" / "1.py").read_bytes())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(database, "_MIGRATIONS", scripts.parent)
        old = Database(folder / "traces.db", "traces", url)
    with contextlib.closing(old), old.writing() as db:
        for serial, trace in enumerate(TRACES, 1):
            body = zlib.compress(trace.SerializeToString())
            db.execute(old.tables["traces"].insert().values(serial=serial, id=trace.id, time=5))
            db.execute(old.tables["trace_bodies"].insert().values(serial=serial, body=body))


def test_format_1_is_upgraded(tmp_path, url):
    def found(**conditions):
        return [each.id[0] for each in store.search(SearchTracesRequest(**conditions)).traces]

    write_format_1(tmp_path, url)
    with contextlib.closing(Database(tmp_path / "traces.db", "traces", url)) as upgraded:
        store = TraceStore(upgraded)
        assert found(skill="b") == ["3", "1"]
        assert found(skill="b", outcome="failed", fault="timeout") == ["1"]
        assert (found(decision="error"), found(outcome="not_run")) == (["2"], ["3"])
        rows = store.commands_between(0, 10, 100)
        assert [(each.skill, each.count) for each in failures(rows)] == [("b", 1)]
        assert not attempts(rows, {}).ByteSize()
        with upgraded.reading() as db:
            schema = upgraded.tables["traces"].schema
            assert [i["column_names"] for i in sql.inspect(db).get_indexes("traces", schema)] == [
                ["id"]
            ]

        store.add([Trace(id="4" * 32, response={"commands": [DONE]})])
        assert found(skill="a") == ["4", "1"]
        store.prune(limit=1, before=0)
        with upgraded.reading() as db:
            assert db.scalars(sql.select(upgraded.tables["trace_commands"].c.serial)).all() == [4]


def test_a_damaged_trace_does_not_stop_the_upgrade(tmp_path):
    write_format_1(tmp_path, None)
    with contextlib.closing(sqlite3.connect(tmp_path / "traces.db")) as db, db:
        db.execute("UPDATE trace_bodies SET body = x'00' WHERE serial = 2")
    assert_upgrades(tmp_path, None)


def test_an_interrupted_upgrade_is_made_again_by_one_of_two_servers(tmp_path, url):
    write_format_1(tmp_path, url)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("alembic.op.batch_alter_table", Mock(side_effect=StorageError("cut off")))
        with pytest.raises(StorageError, match="cut off"):
            Database(tmp_path / "traces.db", "traces", url)
    with ThreadPoolExecutor() as servers:
        list(servers.map(assert_upgrades, [tmp_path] * 2, [url] * 2))


def assert_upgrades(folder, url):
    with contextlib.closing(Database(folder / "traces.db", "traces", url)) as upgraded:
        found = TraceStore(upgraded).search(SearchTracesRequest(skill="b")).traces
    assert [each.id[0] for each in found] == ["3", "1"]
