from datetime import UTC, datetime

from skillyard_server.arguments.tagging.merging import Habits, habits_by_skill
from skillyard_server.arguments.tagging.samples import sample_of
from skillyard_server.arguments.tagging.spans import Baseline
from skillyard_server.arguments.tagging.tagger import Learned
from skillyard_server.labels import Label
from skillyard_server.release.preprocessor import Preprocessor
from skillyard_skills.pack import load_pack
from tests.server.arguments.tagging import desk


def test_one_skills_rows_teach_no_other_to_ignore_a_time_or_its_target(tmp_path):
    room = {"type": "object", "properties": {"room": {"enum": ["药房"], "type": "string"}}}
    tools = [
        {"name": name, "description": about, "effect": "irreversible", "parameters": room}
        for name, about in [("remind", "提醒巡视"), ("cut_power", "断电")]
    ]
    pack = load_pack(desk.written(tmp_path / "tools.json", tools))
    preprocessor, rows = Preprocessor(pack), []
    for row in [
        Label("稍后提醒巡视", "remind", {}),
        Label("稍后提醒我去巡视", "remind", {}),
        Label("给药房断电", "cut_power", {"room": "药房"}),
    ]:
        skill = pack.entries[row.skill].skill
        baseline = Baseline.of(
            preprocessor.extractor,
            skill,
            preprocessor.normalize.aligned(row.text),
            datetime.now(UTC),
        )
        rows.append((sample_of(row, baseline, preprocessor.normalize), baseline))
    learned = Learned(
        rows=[],
        habits=Habits.of(rows, preprocessor.normalize),
        own_habits=habits_by_skill(rows, preprocessor.normalize),
    )
    habits = {skill.id: learned.habits_of(skill) for skill in pack.skills}
    assert (habits["remind"].idle, habits["remind"].optional) == (["稍后"], ["room"])
    assert (habits["cut_power"].idle, habits["cut_power"].optional) == ([], [])
