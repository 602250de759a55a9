import json
import subprocess
from dataclasses import astuple

import pytest

from loadtest.baselines.crf import Crf
from loadtest.calls.routed import Answer
from loadtest.calls.scores import crf_exact, scores_of
from loadtest.calls.sets import trials_in
from skillyard_server.labels import Label, RowsError
from tests.checkpoints import ROOT

# Model-written.
TOOLS = [
    dict(
        name="weather",
        description="the weather in a town",
        examples=["will it rain", "weather forecast"],
        parameters=dict(
            type="object",
            properties=dict(town=dict(type="string"), days=dict(type="integer", default=1)),
        ),
    ),
    dict(name="taxi", description="calls a taxi", examples=["call a taxi", "get me a cab"]),
]
FEW = [
    dict(text=f"will it rain in {town} then", skill="weather", arguments=dict(town=town))
    for town in ("Leeds", "Port Talbot", "York", "St Ives", "Hull")
]
TEST = [
    dict(text="will it rain in Bath then", skill="weather", arguments=dict(town="bath")),
    dict(text="forecast for Ely", skill="weather", accepted=dict(town=["Ely"], days=["", 2])),
    dict(text="a taxi please", skill="taxi", arguments={}),
    dict(text="a cab and a forecast", skill="taxi", arguments={}),
    dict(text="who wrote it", skill=None, arguments={}),
]


@pytest.fixture
def data(tmp_path):
    for name, test in {"tiny": TEST, "no-arguments": TEST[2:]}.items():
        (folder := tmp_path / name).mkdir()
        (folder / "tools.json").write_text(json.dumps(TOOLS))
        for file, rows in {"few": FEW, "test": test}.items():
            (folder / f"{file}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path


def answer(skill, decision, steps=1, **arguments):
    return Answer(skill, arguments, decision, skill, 0.9 if skill else 0.1, steps)


def test_only_sets_that_state_arguments_are_tried(data):
    assert [trial.name for trial in trials_in(data)] == ["tiny:few"]
    with pytest.raises(RowsError, match="has no 'tiny:calibration'; it has tiny:few"):
        trials_in(data, ["tiny:calibration"])


def test_exact_done_and_wrong(data):
    (trial,) = trials_in(data)
    answers = [
        answer("weather", "execute", town="Bath.", days=1),
        answer("weather", "clarify", town="Ely"),
        answer("taxi", "confirm"),
        answer("taxi", "execute", steps=2),
        answer("taxi", "execute_logged"),
    ]
    assert astuple(scores_of(trial, answers))[:4] == (75, 50, 50, 100)
    assert crf_exact(trial, answers) >= 75


@pytest.mark.parametrize("per_skill", [False, True])
def test_the_crf_finds_a_value_that_it_has_not_seen(per_skill):
    crf = Crf([Label(**row) for row in FEW], per_skill=per_skill)
    assert crf.arguments("will it rain in New Quay then", "weather") == {"town": "New Quay"}
    assert crf.arguments("will it rain in New Quay then", "taxi") == {}


@pytest.mark.full
def test_the_command_routes_scores_and_times(data):
    command = [ROOT / "scripts/bench", "calls", data, "--json"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    figures = json.loads(run.stdout.splitlines()[-1])
    assert figures["table"]["tiny:few"]["Top-1"] >= 75
    assert figures["ratio"] == figures["ms_with_tagging"] / figures["ms_without"]
