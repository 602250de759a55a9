import pytest

from tests.processes import up


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the tests marked `full`")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        for item in items:
            if item.get_closest_marker("full"):
                item.add_marker(pytest.mark.skip(reason="needs --full"))


@pytest.fixture(scope="session")
def plant_server(tmp_path_factory):
    """`skillyard up` with its defaults. Each test that writes keeps to a device of its own."""
    with up(tmp_path_factory.mktemp("plant")) as running:
        yield running
