import pytest

from tests.server.agents.mes import Mes
from tests.skills.depot import web_server


@pytest.fixture
def mes(tmp_path):
    system = Mes(tmp_path)
    with web_server(system.answer) as system.url:
        yield system
