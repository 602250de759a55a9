"""The guide "Connect your system", followed against a real Alertmanager."""

import json
import re
import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx2
import pytest
from openai import OpenAI

from tests.processes import eventually, skillyard, up

GUIDE = (Path(__file__).parents[2] / "docs" / "connect.md").read_text("utf-8")
ALERTS = {"press-05": "LowPressure", "oven-01": "HighTemperature"}

pytestmark = pytest.mark.full


@pytest.fixture
def alertmanager(tmp_path):
    """Yields a client of its API, and saves the description that is compiled into it."""
    program = shutil.which("prometheus-alertmanager")
    assert program, "install Debian's prometheus-alertmanager"
    binary = Path(program).read_bytes()
    start = re.search(rb'\{\n  "consumes": \[.{1,400}?"swagger": "2.0"', binary, re.S).start()
    described, _ = json.JSONDecoder().raw_decode(binary[start : start + 99_000].decode("latin-1"))
    (tmp_path / "openapi.yaml").write_text(json.dumps(described))
    (tmp_path / "am.yml").write_text("route: {receiver: none}\nreceivers: [{name: none}]\n")
    flags = ["--config.file=am.yml", "--storage.path=am", "--cluster.listen-address="]
    flags += ["--web.listen-address=127.0.0.1:0"]
    log, listening = tmp_path / "am.log", re.compile(r'Listening on" address=(\S+)')
    with log.open("w") as out, subprocess.Popen([program, *flags], cwd=tmp_path, stderr=out) as run:
        try:
            assert eventually(lambda: listening.search(log.read_text()))
            url = f"http://{listening.search(log.read_text())[1]}/api/v2"
            with httpx2.Client(base_url=url, trust_env=False) as client:
                yield client
        finally:
            run.terminate()


def as_the_guide_says(folder, url):
    path = folder / "tools.json"
    flags = ["--name=alerts", "--openapi", folder / "openapi.yaml", "--url", url]
    run = skillyard("mount", path, *flags, "--only=getAlerts", "--only=postSilences")
    assert run.returncode == 0, run.stderr
    (folder / "machines.csv").write_text(re.search(r"```csv\n(.*?)```", GUIDE, re.S)[1], "utf-8")
    top, *edits = (json.loads(f"{{{x}}}") for x in re.findall(r"```json\n(.*?)```", GUIDE, re.S))
    document = json.loads(path.read_bytes()) | top
    for tool in document["tools"]:
        tool |= edits[["getAlerts", "postSilences"].index(tool["name"])]
    path.write_text(json.dumps(document))
    assert skillyard("mount", path).returncode == 0
    assert json.loads(path.read_bytes()) == document
    return path


def test_alerts_are_listed_and_silenced_in_a_chat(alertmanager, tmp_path):
    until = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    now = datetime.now(UTC).isoformat()
    firing = [
        {"labels": {"alertname": name, "instance": machine}, "startsAt": now, "endsAt": until}
        for machine, name in ALERTS.items()
    ]
    alertmanager.post("/alerts", json=firing).raise_for_status()
    path = as_the_guide_says(tmp_path, str(alertmanager.base_url))

    def silences():
        listed = alertmanager.get("/silences").json()
        return {each["matchers"][0]["value"]: each for each in listed}

    with (
        up(tmp_path, "--skills", path) as server,
        OpenAI(base_url=f"{server.console}/v1", api_key=server.token) as client,
    ):
        for machine, (listing, silencing, yes), asks in [
            ("press-05", ("看看现在有什么告警", "把5号注塑机的告警静默两个小时", "确认"), "确认吗"),
            ("oven-01", ("show me the alerts", "silence oven 1 for two hours", "yes"), "Confirm?"),
        ]:
            history = []

            def say(text, history=history):
                history.append({"role": "user", "content": text})
                answer = client.chat.completions.create(model="skillyard", messages=history)
                history.append({"role": "assistant", "content": answer.choices[0].message.content})
                return history[-1]["content"]

            assert "静默告警" in say("你能做什么")
            reply = say(listing)
            assert ALERTS[machine] in reply and "{" not in reply
            assert asks in say(silencing)
            assert machine not in silences()
            reply, silence = say(yes), silences()[machine]
            start, end = (datetime.fromisoformat(silence[key]) for key in ("startsAt", "endsAt"))
            assert silence["id"] in reply and silence["status"]["state"] == "active"
            assert abs(end - start - timedelta(hours=2)) < timedelta(minutes=1)
            assert ALERTS[machine] not in say(listing)
    assert len(alertmanager.get("/silences").json()) == 2
