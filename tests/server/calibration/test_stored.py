import json

import pytest

from skillyard_server.calibration.confidence import DEFAULT_CONFIDENCE, Confidence
from skillyard_server.calibration.stored import Calibration
from skillyard_server.labels import Label, RowsError
from skillyard_server.settings import Settings
from skillyard_skills.pack import load_pack

FITTED = Confidence(-2.0, {"head": 5.0})
STORED = Calibration(
    models="m",
    skills=[f"s{n}" for n in range(50)],
    encoder_confidence=FITTED,
    confidence=FITTED,
    execute=0.9,
    act=0.5,
    margin=0.2,
    learned=True,
    rows=[Label("一", "s0"), Label("二", "s1"), Label("三", None)],
)


def pack_of(tmp_path, numbers):
    (tmp_path / "tools.json").write_text(json.dumps([{"name": f"s{n}"} for n in numbers]))
    return load_pack(tmp_path / "tools.json")


def test_it_reads_back(tmp_path):
    assert Calibration.load(tmp_path / "new/c.json") is None
    STORED.save(tmp_path / "new/c.json")
    assert Calibration.load(tmp_path / "new/c.json") == STORED


@pytest.mark.parametrize(
    "content", ["{", STORED.model_copy(update={"format": 2}).model_dump_json()]
)
def test_a_broken_or_newer_file_is_refused(tmp_path, content):
    (tmp_path / "c.json").write_text(content, "utf-8")
    with pytest.raises(RowsError, match=r"c\.json"):
        Calibration.load(tmp_path / "c.json")


def test_nineteen_more_skills_are_tolerated_and_a_removed_one_is_unlearned(tmp_path, caplog):
    checked = STORED.checked("m", pack_of(tmp_path, range(1, 69)))
    assert (checked.confidence, checked.act, caplog.text) == (FITTED, 0.5, "")
    assert [row.skill for row in checked.rows] == ["s1", None]


@pytest.mark.parametrize(
    ("models", "skills", "cause"), [("m", 70, "20 skills"), ("n", 50, "for m")]
)
def test_a_stale_one_says_so_and_loosens_nothing(tmp_path, caplog, models, skills, cause):
    checked = STORED.checked(models, pack_of(tmp_path, range(skills)))
    assert "stale" in caplog.text
    assert cause in caplog.text
    assert (checked.confidence, checked.act, checked.margin) == (DEFAULT_CONFIDENCE, 0.7, 0.2)


def test_a_bound_set_by_hand_wins():
    bounds = Settings(act_at=0.8).over(STORED.bounds)
    assert (bounds.act, bounds.margin) == (0.8, 0.2)
