"""An argument that may be sent empty is still asked of a speaker who gives no value."""

import json
from datetime import UTC, datetime

import pytest

from skillyard_protos.v1.skill_pb2 import PROBLEM_CODE_MISSING
from skillyard_server.release.preprocessor import Preprocessor
from skillyard_skills.pack import load_pack

FIELDS = {
    "content": {"type": "string", "title": "内容", "default": ""},
    "labels": {"type": "array", "title": "标签", "items": {"enum": ["红", "蓝"]}, "default": []},
}


@pytest.mark.parametrize("said", ["保存笔记", "保存笔记，内容："])
def test_a_speaker_who_gives_none_is_asked(tmp_path, said):
    schema = {"type": "object", "properties": FIELDS, "required": list(FIELDS)}
    tool = {"name": "save", "description": "保存笔记", "effect": "write", "parameters": schema}
    (tmp_path / "tools.json").write_text(json.dumps([tool]))
    pack = load_pack(tmp_path / "tools.json")
    (skill,) = pack.skills
    assert all(parameter.rules.allow_empty for parameter in skill.inputs)
    found = Preprocessor(pack).extractor.extract(skill, said, datetime.now(UTC), "")
    missing = [p.field for p in found.problems if p.code == PROBLEM_CODE_MISSING]
    assert (missing, len(found.arguments)) == (["content", "labels"], 0)
