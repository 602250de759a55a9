from datetime import UTC, datetime

from skillyard_server.arguments.tagging.merging import Overrides, overrides_by_skill
from skillyard_server.arguments.tagging.samples import sample_of
from skillyard_server.arguments.tagging.spans import Baseline
from skillyard_server.arguments.tagging.tagger import Tagger, TaggerMetadata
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
    metadata = TaggerMetadata(
        rows=[],
        overrides=Overrides.of(rows, preprocessor.normalize),
        own_overrides=overrides_by_skill(rows, preprocessor.normalize),
    )
    overrides = {skill.id: metadata.overrides_for(skill) for skill in pack.skills}
    assert (overrides["remind"].idle, overrides["remind"].optional) == (["稍后"], ["room"])
    assert (overrides["cut_power"].idle, overrides["cut_power"].optional) == ([], [])


def test_overrides_keep_their_stored_keys():
    stored = '{"rows": [], "habits": {"idle": ["稍后"]}, "own_habits": {"a": {"nested": ["b"]}}}'
    tagger = Tagger(TaggerMetadata.model_validate_json(stored), {})
    assert '"own_habits":{"a":' in tagger.text()
    metadata = Tagger.parse(tagger.text()).metadata
    assert (metadata.overrides.idle, metadata.own_overrides["a"].nested) == (["稍后"], ["b"])
