"""The real commands, on the real encoder."""

import json
import os

import pytest

from skillyard_skills.pack.scaffold import scaffold
from tests.processes import skillyard, write_rows

WEATHER = ["will it rain tomorrow", "how hot is it outside", "what is the forecast"]
MUSIC = ["play some jazz", "put on my favourite song", "I want to hear the new album"]
TAXI = ["book me a taxi", "get a cab to the airport", "I need a taxi ride home"]
ALARM = ["wake me at six", "set an alarm for noon", "I need an alarm at seven"]


def card(description, examples):
    return {"description": description, "examples": examples, "effect": "read"}


TOOLS = {
    "weather": card("Tells the weather forecast", WEATHER),
    "music": card("Plays songs and albums", MUSIC),
    "taxi": card("Books a taxi ride", TAXI),
    "alarm": card("Sets a wake-up alarm", ALARM),
}

# The third fails because each task starts afresh, and the fourth wants another value.
DIALOGUES = """
simulated: true
tasks:
  - say: [把1号烘箱调到120度, 1号烘箱设的是多少度]
    calls: [{skill: set_target, arguments: {target: 120}}, {skill: query_target}]
    reply: "120"
  - say: [1号烘箱温度设为900度]
    answers: {target: 九十度}
    calls: [{skill: set_target, arguments: {oven: O-1, target: 90}}]
  - say: [1号烘箱设的是多少度]
    calls: [{skill: query_target, arguments: {oven: O-1}}]
  - say: [把1号烘箱调到120度]
    calls: [{skill: set_target, arguments: {oven: O-1, target: 130}}]
"""


@pytest.mark.full
def test_eval_runs_the_cards_own_tests_and_writes_a_page(tmp_path):
    run = skillyard("eval", "--json", "--html", tmp_path / "r.html", "--data-dir", tmp_path)
    assert run.returncode == 0, run.stderr
    report = json.loads(run.stdout)
    assert report["top1"]["share"] > 0.9
    assert report["false_triggers"]["share"] < 0.2
    assert report["rows"] == report["top1"]["of"] + report["false_triggers"]["of"]
    assert (tmp_path / "r.html").read_text("utf-8").count("<svg") == 2
    assert report["dialogues"]["success"]["share"] > 0.8
    assert report["dialogues"]["wrong_writes"] == 0
    assert not list(tmp_path.rglob("*.db"))  # The dialogues have a data folder of their own.


@pytest.mark.full
def test_eval_tells_good_dialogues_from_bad(tmp_path):
    scaffold(tmp_path)
    (tmp_path / "dialogues.yaml").write_text(DIALOGUES, "utf-8")
    run = skillyard("eval", "--json", "--skills", tmp_path)
    assert run.returncode == 0, run.stderr
    played = json.loads(run.stdout)["dialogues"]
    rates = [(played[n]["count"], played[n]["of"]) for n in ("success", "argument_completeness")]
    assert (rates, played["turns_per_task"], played["wrong_writes"]) == ([(2, 4), (4, 5)], 2, 1)
    assert [transcript[0] for transcript in played["failed"]] == [
        "1号烘箱设的是多少度",
        "把1号烘箱调到120度",
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("simulated: true", "", "simulated"), ("query_target", "query", "no skill 'query'")],
)
def test_faulty_dialogues_are_not_played(tmp_path, old, new, cause):
    scaffold(tmp_path)
    (tmp_path / "dialogues.yaml").write_text(DIALOGUES.replace(old, new), "utf-8")
    run = skillyard("eval", "--skills", tmp_path)
    assert (run.returncode, cause in run.stderr) == (1, True)


@pytest.mark.full
def test_eval_reads_a_table_against_a_running_server(tmp_path, plant_server):
    rows = tmp_path / "rows.csv"
    rows.write_text("句子;技能\n5号机温度多少;query_temperature\n启动5号机;stop_device\n", "utf-8")
    run = skillyard("eval", rows, "--target", plant_server.target)
    assert run.returncode == 0, run.stderr
    assert "50.0% (1 of 2)" in run.stdout
    assert "stop_device -> start_device: 1\n      启动5号机" in run.stdout


@pytest.mark.full
def test_lint_fails_on_twins_and_only_advises_the_rest(tools_file):
    run = skillyard("lint", "--json", "--skills", tools_file(**TOOLS, cab=TOOLS["taxi"]))
    findings = {(f["skill"], f["rule"], f["severity"]) for f in json.loads(run.stdout)["findings"]}
    assert run.returncode == 1
    assert {each for each in findings if each[1] != "no-exclusions"} == {
        ("cab", "never-wins", "error"),
        ("taxi", "never-wins", "error"),
        ("cab", "overlap", "advice"),
    }


@pytest.mark.full
def test_screen_passes_distinct_skills_on_held_out_examples(tools_file):
    run = skillyard("screen", "--skills", tools_file(**TOOLS))
    assert run.returncode == 0, run.stderr
    assert run.stdout.startswith("PASS")
    assert "Pairs: 6. Choices on unseen sentences: 36." in run.stdout


@pytest.mark.full
def test_screen_fails_when_the_rows_go_to_the_other_skill(tmp_path, tools_file):
    rows = [
        {"text": text.format(hour), "skill": skill}
        for hour in range(10)
        for text, skill in [("a taxi at {}", "weather"), ("will it rain at {}", "taxi")]
    ]
    tools = tools_file(weather=TOOLS["weather"], taxi=TOOLS["taxi"])
    run = skillyard("screen", write_rows(tmp_path / "rows.jsonl", rows), "--skills", tools)
    assert run.returncode == 1
    assert run.stdout.startswith("FAIL")
    assert "taxi / weather" in run.stdout


@pytest.mark.full
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        pytest.param(["eval"], "has no test sentences", id="nothing to evaluate"),
        pytest.param(["eval", "ROWS"], "line 1: there is no skill 'c'", id="unknown label"),
        pytest.param(["eval", "--html", "ROWS"], "does not end in .html", id="page over rows"),
        pytest.param(["screen"], "cannot support the test", id="nothing to hold out"),
    ],
)
def test_early_errors_take_one_line_and_no_torch(tmp_path, tools_file, arguments, message):
    rows = write_rows(tmp_path / "rows.jsonl", [{"text": "hello", "skill": "c"}])
    run = skillyard(
        *(rows if each == "ROWS" else each for each in arguments),
        f"--skills={tools_file(a={}, b={})}",
        env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"},
    )
    [said] = [line for line in run.stderr.splitlines() if not line.startswith("import time:")]
    assert (run.returncode, run.stdout) == (1, "")
    assert message in said
    assert " torch\n" not in run.stderr
