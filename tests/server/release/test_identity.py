"""Release ids are stored and split canaries, so these must never change."""

from datetime import UTC, datetime

import pytest

from skillyard_protos.v1.catalog_pb2 import Thresholds
from skillyard_server.labels import Label
from skillyard_server.ranking.calibration.confidence import Confidence
from skillyard_server.ranking.config import RankerConfig
from skillyard_server.ranking.rerank.fusion import ENCODER_WEIGHTS
from skillyard_server.release.fitted import Fitted
from skillyard_server.release.identity import release_id
from skillyard_skills.pack import load_pack

TOOLS = """\
[{"name": "stop", "description": "停机", "effect": "write", "examples": ["停下", "it's off"]}]"""
BOUNDS = Thresholds(execute=0.9, act=0.7, clarify=0.3, margin=0.05)
ROWS = [Label("停1号机", "stop", {"n": 1}, datetime(2030, 1, 2, tzinfo=UTC)), Label("你好", None)]
CALIBRATED = {"encoder_confidence": Confidence(0.5, {"lead": 1e-05})}


@pytest.mark.parametrize(
    ("expected", "hierarchy", "rows", "learn", "changes"),
    [
        ("510d3a837b6b", False, [], False, {}),  # The first two are also those of 0.1.0.
        ("1e82573b6cdd", True, [], False, {}),
        ("e41dfe4950c6", False, ROWS, False, CALIBRATED),
        ("e45029909b86", False, ROWS, True, CALIBRATED | {"tagger": "AAAA {}"}),
        ("23be4be87caa", False, [], False, {"weights": {"head": 3.0, "verdict": 0.25}}),
    ],
    ids=["plain", "hierarchy", "calibrated", "learned", "language model"],
)
def test_an_id_stays_what_it_was(tmp_path, expected, hierarchy, rows, learn, changes):
    (tmp_path / "tools.json").write_text(TOOLS, "utf-8")
    pack = load_pack(tmp_path / "tools.json")
    fitted = Fitted.uncalibrated("encoder on cpu", pack, ENCODER_WEIGHTS).updated(**changes)
    config = RankerConfig(hierarchy=hierarchy)
    assert release_id(pack, config, BOUNDS, fitted, rows, learn) == expected


def test_that_an_argument_may_be_empty_is_no_part_of_an_id(tmp_path):
    required = '"parameters": {"properties": {"why": {"type": "string"}}, "required": ["why"]}, '
    (tmp_path / "tools.json").write_text(TOOLS.replace('"effect"', f'{required}"effect"'), "utf-8")
    pack = load_pack(tmp_path / "tools.json")
    fitted = Fitted.uncalibrated("encoder on cpu", pack, ENCODER_WEIGHTS)
    today = release_id(pack, RankerConfig(), BOUNDS, fitted, [], False)
    rules = pack.skills[0].inputs[0].rules
    assert rules.allow_empty
    rules.allow_empty = False
    assert release_id(pack, RankerConfig(), BOUNDS, fitted, [], False) == today
