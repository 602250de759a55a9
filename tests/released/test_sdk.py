"""The released SDK talks to today's server, once it is given a token as CHANGELOG.md says."""

import json
from pathlib import Path

import pytest

from tests.processes import skillyard, up, write_rows
from tests.server.arguments.tagging import desk

SESSION = Path(__file__).with_name("sdk_session.py")
DECISIONS = """
import json, sys, skillyard
assert not hasattr(skillyard.Result, "call_confidence")
with skillyard.Client(sys.argv[1], token=sys.argv[2]) as client:
    print(json.dumps([client.route(text).decision for text in sys.argv[3:]]))
"""


def decisions(released, server, *texts):
    return json.loads(released.python("-c", DECISIONS, server.target, server.token, *texts))


def test_each_method_works_and_each_write_runs_once(released, kiln):
    before = kiln.writes
    trace = released.python(SESSION, kiln.running.target, kiln.running.token).strip()
    assert kiln.writes == [*before, "O-1 131.0", "O-2 132.0"]
    assert "把1号烘箱调到131度" in kiln.cli("traces", "show", trace)


def test_it_confirms_a_write_that_is_not_worded_like_its_card(released, plant_server):
    usual, unfamiliar = "把3号机温度阈值改成八十度", "把3号机风扇转速调到900"
    assert decisions(released, plant_server, usual, unfamiliar) == ["execute", "confirm"]


@pytest.mark.full
def test_it_confirms_a_write_with_a_learned_value(released, tmp_path):
    rows = [dict(text=row.text, skill=row.skill, arguments=row.arguments) for row in desk.rows()]
    file = write_rows(tmp_path / "rows.jsonl", rows)
    pack = ("--skills", desk.written(tmp_path / "desk.json"))
    learning = skillyard("calibrate", file, "--learn", "--data-dir", tmp_path, *pack)
    assert learning.returncode == 0, learning.stderr

    writes = [row["text"] for row in rows if row["skill"] != "find_clinic"]
    writes += ["把大厅的灯关了", "订3份盒饭", "把会议室的风扇关了"]
    with up(tmp_path, *pack) as server:
        learned = decisions(released, server, *writes)
    assert "execute" not in learned
    assert "confirm" in learned
