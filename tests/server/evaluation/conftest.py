import json

import pytest

from skillyard_skills.pack import load_pack


@pytest.fixture
def tools_file(tmp_path):
    def tools_file(**tools):
        path = tmp_path / "tools.json"
        path.write_text(json.dumps([{"name": name, **tool} for name, tool in tools.items()]))
        return path

    return tools_file


@pytest.fixture
def pack_of(tools_file):
    return lambda **tools: load_pack(tools_file(**tools))
