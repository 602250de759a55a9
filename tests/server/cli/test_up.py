import signal

import psutil
import pytest

from loadtest.random_encoder import write_random_encoder
from skillyard import Client, UnavailableError
from tests.processes import eventually, has_ended, up

pytestmark = pytest.mark.full


@pytest.fixture
def server(tmp_path):
    write_random_encoder(tmp_path / "encoder", "tiny")
    with up(tmp_path, "--encoder", tmp_path / "encoder") as running:
        yield running


def test_everything_listens_on_loopback(plant_server):
    processes = [psutil.Process(plant_server.process.pid), *plant_server.children]
    sockets = [
        s for process in processes for s in process.net_connections() if s.status == "LISTEN"
    ]
    assert [s.laddr.ip.removeprefix("::ffff:") for s in sockets] == ["127.0.0.1"] * 3


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_it_stops_cleanly_and_leaves_no_child(server, number):
    (executor,) = server.children
    server.process.send_signal(number)
    assert server.process.wait() == 0
    assert has_ended(executor)
    assert "Traceback" not in server.log.read_text()


def test_the_executor_does_not_outlive_a_killed_server(server):
    (executor,) = server.children
    server.process.kill()
    assert eventually(lambda: has_ended(executor))


def test_a_dead_executor_is_reported_and_started_again(server, tmp_path):
    def read():
        try:
            return client.ask("3号机", skill="query_temperature").outcome
        except UnavailableError as error:
            return str(error)

    with Client(server.target) as client:
        pending = client.ask("停止3号机", skill="stop_device")
        # With its journal out of reach it cannot come back, so the test does not race the restart.
        journal = (tmp_path / "journal.db").rename(tmp_path / "aside.db")
        (tmp_path / "journal.db").mkdir()
        server.children[0].kill()
        assert eventually(lambda: "the executor cannot" in read())
        with pytest.raises(UnavailableError, match="nothing was run"):
            client.confirm(pending)

        (tmp_path / "journal.db").rmdir()
        journal.replace(tmp_path / "journal.db")
        assert eventually(lambda: read() == "done")
        assert client.confirm(pending).outcome == "done"
