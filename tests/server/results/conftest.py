import pytest

from loadtest.servers import Caller
from tests.desk import DESK, Desk
from tests.processes import up


@pytest.fixture(scope="session")
def desk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk")
    with (
        up(folder, "--skills", DESK, "--metrics-port=0") as running,
        Caller(running.target) as call,
    ):
        yield Desk(folder, running, call)
