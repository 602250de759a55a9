"""PostgreSQL's URLs, in libpq's spelling and in SQLAlchemy's."""

import contextlib
import socket
import traceback

import pytest
import sqlalchemy as sql
from psycopg.conninfo import conninfo_to_dict

from loadtest.services import postgresql
from skillyard_skills.journal.opening import JournalError, open_journal
from skillyard_skills.storage.databases import Store
from skillyard_skills.storage.postgresql import parameters_of

WRITABLE = {"target_session_attrs": "read-write"}


@pytest.mark.parametrize(
    ("url", "added"),
    [
        ("postgresql://", {}),
        ("postgres://li:p%40ss@db:5433/plant?sslmode=require", {}),
        ("postgresql://%2Fvar%2Frun/plant", {}),
        ("postgresql:///plant?host=/var/run&port=5433", {}),
        ("postgresql://[2001:db8::1]/plant", {}),
        ("postgresql://li:pw@a:1,b:2,[::1]:3/plant", WRITABLE),
        ("postgresql://a,b:2/plant?user=li@works", WRITABLE),
        ("postgresql:///plant?host=a,b&port=1", WRITABLE),
        ("postgresql://a:1,b:2/plant?target_session_attrs=primary", {}),
    ],
)
def test_a_url_means_what_it_does_to_libpq(url, added):
    assert parameters_of(url) == conninfo_to_dict(url) | added


def test_what_only_sqlalchemy_reads_keeps_its_meaning():
    found = parameters_of("postgresql://li@works:a/b?c@/plant?host=a:1&host=b&host=c:3")
    login = dict(user="li@works", password="a/b?c", dbname="plant")
    assert found == dict(host="a,b,c", port="1,,3") | login | WRITABLE


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://li:x@hunter2@127.0.0.1/plant",
        "postgresql://li:x@y/hunter2@127.0.0.1/plant",
        "postgresql://li:hunter2/plant",
        "postgresql://li:hunter2@[::1/plant",
        "postgresql://li@127.0.0.1/plant?password=x&hunter2=y",
    ],
)
def test_a_faulty_url_is_refused_without_its_password(tmp_path, url):
    with pytest.raises(JournalError, match="percent-encode") as raised:
        open_journal(tmp_path / "journal.db", url)
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))


@pytest.mark.full
def test_the_first_host_that_takes_writes_is_used(tmp_path):
    with socket.socket() as dead, postgresql() as (standby, _), postgresql() as (primary, _):
        dead.bind(("127.0.0.1", 0))
        with contextlib.closing(Store(tmp_path, standby, "a")) as store, store.writing() as db:
            db.exec_driver_sql("ALTER DATABASE postgres SET default_transaction_read_only = on")
        ports = [dead.getsockname()[1], *(sql.make_url(url).port for url in (standby, primary))]
        url = "postgresql://skillyard:hunter2@{}/postgres".format
        hosts = [f"127.0.0.1:{port}" for port in ports]
        store = open_journal(tmp_path / "journal.db", url(",".join(hosts))).store
        with contextlib.closing(store), store.writing() as db:
            assert db.exec_driver_sql("SELECT inet_server_port()").scalar() == ports[2]
        with pytest.raises(JournalError, match="read-only") as raised:
            open_journal(tmp_path / "journal.db", url(",".join(hosts[:2])))
        assert "hunter2" not in str(raised.value)
