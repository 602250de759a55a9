import os

import pytest
from huggingface_hub.constants import HF_HOME

from loadtest.servers import Caller
from skillyard_protos.v1 import registry_pb2 as pb
from tests.desk import DESK, Desk
from tests.kiln import kiln_up
from tests.processes import up

# Before numpy and torch load. Their idle threads would spin on the cores that other workers need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the tests marked `full`")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        for item in items:
            if item.get_closest_marker("full"):
                item.add_marker(pytest.mark.skip(reason="needs --full"))


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_users_data(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("HF_HOME", HF_HOME)  # It would move with the cache.
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session")
def plant_server(tmp_path_factory):
    """`skillyard up` with its defaults. Each test that writes keeps to a device of its own."""
    with up(tmp_path_factory.mktemp("plant")) as running:
        yield running


@pytest.fixture(scope="session")
def kiln_server(tmp_path_factory):
    with kiln_up(tmp_path_factory.mktemp("kiln")) as kiln:
        yield kiln


@pytest.fixture
def kiln(kiln_server):
    """One server for many tests. Each leaves it serving what it began with."""
    yield kiln_server
    listed = kiln_server.releases()
    if listed.canary:
        kiln_server.call(pb.UpdateCanaryRequest(percent=0))
    if kiln_server.call(pb.DiffReleasesRequest(before=1)).diff:
        kiln_server.call(pb.RollbackRequest(release=1))


@pytest.fixture(scope="session")
def desk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk")
    with (
        up(folder, "--skills", DESK, "--metrics-port=0") as running,
        Caller(running.target) as call,
    ):
        yield Desk(folder, running, call)
