"""The programs, packs and requests that the released docs show work with today's code."""

import json
import re
import shlex
from pathlib import Path

import httpx2
import pytest

from tests.processes import routed, skillyard, up
from tests.skills.process import ExecutorProcess

DOCUMENTED_TARGET = '"127.0.0.1:50051"'
SKILLYARD = "from skillyard_server.cli.entry import main; main()"


def test_the_sdks_programs(released, current, plant_server):
    live, faked = released.blocks("sdk.md", "python")
    assert DOCUMENTED_TARGET in live
    live = live.replace(DOCUMENTED_TARGET, repr(plant_server.target))
    assert "80°C" in current.python("-c", live)
    current.python("-c", faked)  # It has its own assertions.


def test_the_batching_queues_program(released, current):
    (program,) = released.blocks("batching.md", "python")
    assert [current.python("-c", program)] == released.blocks("batching.md", "text")


def test_the_request_over_http(released, plant_server):
    """With the token that CHANGELOG.md asks for."""
    path, body = re.search(r"curl http://[^/]+(\S+) .* -d '(.*)'", released.page("api.md")).groups()
    with httpx2.Client(headers=plant_server.headers, trust_env=False, timeout=60) as http:
        answer = http.post(plant_server.console + path, json=json.loads(body))
    assert answer.json()["reply"].startswith("3号机当前温度")


def test_the_output_of_route(released, plant_server, tmp_path):
    (shown,) = map(json.loads, released.blocks("commands.md", "json"))
    (row,) = routed(tmp_path, [{"text": shown["text"]}], "--target", plant_server.target)
    assert shown.keys() <= row.keys()
    assert shown["candidates"][0].keys() <= row["candidates"][0].keys()
    for key in ("text", "decision", "skill", "arguments"):
        assert row[key] == shown[key]


def test_the_executor_runs_the_released_plant_pack(released, tmp_path):
    """Its 80 cards, their contracts and their handlers' imports stand for a user's own."""
    flags = {
        "--port": "0",
        "--confirmation-seconds": "60",
        "--environment": "test",
        "--time-zone": "Asia/Shanghai",
    }
    assert re.findall(r"`(--[a-z-]+)`", released.page("executor.md")) == list(flags)
    pack = released.root / "skills/skillyard_skills/packs/plant"
    with ExecutorProcess(pack, tmp_path, *map("=".join, flags.items())) as executor:
        assert executor.execute("query_temperature", device="M-03").result["temperature"] == 64.5
        token = executor.prepare("stop_device", device="M-03")
        assert executor.execute("stop_device", token, device="M-03").result["device"] == "M-03"


@pytest.fixture(scope="module")
def ovens(released, tmp_path_factory):
    """A server of the pack that first-skill.md builds on what the released `new` wrote."""
    folder = tmp_path_factory.mktemp("first-skill")
    released.python("-c", SKILLYARD, "new", folder / "ovens")
    steps = re.findall(r"(.*?)```(\w+)\n(.*?)```", released.page("first-skill.md"), re.DOTALL)
    for prose, language, block in steps:
        if language != "console":
            path = Path(folder, re.findall(r"`(ovens/\S+)`", prose)[-1])
            with path.open("a", encoding="utf-8") as file:
                file.write(block)
    with up(folder, "--skills", folder / "ovens", "--metrics-port=0") as server:
        yield folder, server


@pytest.mark.full
def test_the_first_skill(released, ovens):
    folder, server = ovens
    asked = re.findall(r"\$ scripts/run (ask .*)\n(.*\n)", released.page("first-skill.md"))
    for command, shown in asked:
        run = skillyard(
            *shlex.split(command.replace("--skills ovens", f"--target {server.target}"))
        )
        assert run.stdout.endswith(shown), run.stderr
    assert (folder / "packs/ovens/bakes.log").read_text().endswith(" O-2 90\n")


@pytest.mark.full
def test_the_metrics(released, ovens):
    table = released.page("commands.md").partition("## Metrics")[2]
    names = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| (`.*?) \|", table, re.MULTILINE)))
    text = httpx2.get(f"http://{ovens[1].metrics}/metrics", trust_env=False, timeout=60).text
    assert "queue_depth" in names
    assert [name for name in names if f"# TYPE skillyard_{name} " not in text] == []
