import pytest

from tests.chats import new_token


@pytest.fixture(scope="session")
def engineer(kiln_server):
    """A token that may open doors."""
    return new_token(kiln_server.call, "engineer")


@pytest.fixture
def written(kiln):
    """The writes since the test began."""
    before = len(kiln.writes)
    return lambda: kiln.writes[before:]
