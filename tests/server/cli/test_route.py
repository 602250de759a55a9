import json

import pytest

from tests.processes import routed, skillyard, write_rows

TOOLS = [
    {"name": "lights", "effect": "read", "examples": ["are the lamps on", "is the hall lit"]},
    {"name": "doors", "effect": "read", "examples": ["is the gate shut", "are the doors locked"]},
    {"name": "stock", "effect": "read", "examples": ["how many bolts are left", "count the nuts"]},
]
# Site slang that no encoder could guess: "firefly" means the lights, and "badger" the stock.
FRAMES = ["{} status", "check {}", "{} report please", "how is {}", "give me {}", "{} update"]
SLANG = [
    {"text": f"{frame.format(word)}{end}", "skill": skill}
    for word, skill in [("firefly", "lights"), ("badger", "stock"), ("walrus", None)]
    for frame in FRAMES
    for end in ("", " today", " for me")
]


@pytest.fixture
def tools(tmp_path):
    (tmp_path / "tools.json").write_text(json.dumps(TOOLS))
    return tmp_path / "tools.json"


@pytest.fixture
def target(plant_server):
    return "--target", plant_server.target


def test_a_row_has_the_documented_form_and_nothing_runs(tmp_path, target):
    (row,) = routed(tmp_path, [{"text": "把3#炉转速调到 2500", "note": 1}], *target)
    assert list(row) == [
        "text",
        "decision",
        "skill",
        "confidence",
        "call_confidence",
        "candidates",
        "arguments",
    ]
    assert (row["text"], row["decision"]) == ("把3#炉转速调到 2500", "execute")
    assert row["arguments"] == {"device": "F-03", "speed": 2500}
    assert row["candidates"][0]["skill"] == row["skill"] == "set_speed"
    assert "600" in skillyard("ask", "3#炉转速多少", *target).stdout


def test_several_commands_add_steps(tmp_path, target):
    (row,) = routed(tmp_path, [{"text": "看下5号机压力，然后给5号机报修"}], *target)
    assert [step["skill"] for step in row["steps"]] == ["query_pressure", "create_work_order"]
    assert row["skill"] == "query_pressure"


def test_a_chosen_skill(tmp_path, target):
    (row,) = routed(tmp_path, [{"text": "5号机 900"}], "--skill", "set_speed", *target)
    assert (row["decision"], row["arguments"]) == ("execute", {"device": "M-05", "speed": 900})


def test_bad_rows_are_invalid_and_the_rest_go_on(tmp_path, target):
    good = '{"Text": "3号机温度多少\u2028", "now": "2026-03-18T10:00:00Z"}'
    bad = ["{oops", "[1]", '{"text": 5}', '{"text": ""}', '{"text": "a", "now": "soon"}']
    bad += [r'{"text": "\ud800"}', json.dumps({"text": "长" * 2001}), "[" * 100_000]
    path = tmp_path / "rows.jsonl"
    path.write_bytes("\r\n".join([good, "", *bad, good]).encode("utf-8-sig"))
    run = skillyard("route", path, *target)
    rows = [json.loads(line) for line in run.stdout.strip().split("\n")]
    assert run.returncode == 0
    assert [row["decision"] for row in rows] == ["execute", *["invalid"] * len(bad), "execute"]
    assert all(row["error"] and row["skill"] is None for row in rows[1:-1])


@pytest.mark.full
def test_calibrating_changes_confidence_and_learning_the_ranking_too(tmp_path, tools):
    labels = write_rows(tmp_path / "labels.jsonl", SLANG)
    rows = [{"text": f"what about {word}"} for word in ("firefly", "badger", "walrus")]
    flags = ["--skills", tools, "--data-dir", tmp_path / "state"]
    cold = routed(tmp_path, rows, *flags)
    calibrated = routed(tmp_path, rows, *flags, "--calibrate", labels)
    learned = routed(tmp_path, rows, *flags, "--learn", labels)

    assert [row["candidates"] for row in calibrated] == [row["candidates"] for row in cold]
    assert [row["confidence"] for row in calibrated] != [row["confidence"] for row in cold]
    assert [row["skill"] for row in learned] == ["lights", "stock", None]
    assert not (tmp_path / "state").exists()


@pytest.mark.full
@pytest.mark.parametrize(
    ("content", "words"),
    [
        (
            b'{"text": "a", "skill": "doors"}\n\n{"text": "b", "skill": "door"}',
            ["line 3", "'door'"],
        ),
        (b'{"text": "a"}', ["line 1", '"skill"']),
        ('{"text": "温度", "skill": null}'.encode("gbk"), ["UTF-8"]),
        (b"\n", ["no rows"]),
    ],
)
def test_a_bad_labelled_file_names_the_cause(tmp_path, tools, content, words):
    (tmp_path / "labels.jsonl").write_bytes(content)
    rows = write_rows(tmp_path / "rows.jsonl", [{"text": "a"}])
    run = skillyard("route", rows, "--skills", tools, "--learn", tmp_path / "labels.jsonl")
    assert (run.returncode, run.stdout) == (1, "")
    assert all(word in run.stderr for word in ["labels.jsonl", *words])
