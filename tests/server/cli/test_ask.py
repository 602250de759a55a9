import json
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.processes import skillyard


@pytest.fixture
def ask(plant_server):
    return lambda *words, **more: skillyard("ask", *words, "--target", plant_server.target, **more)


@pytest.mark.full
def test_a_limit_that_is_set_is_read_back_by_the_next_command(tmp_path):
    written = skillyard("ask", "把3号机温度阈值改成八十度", "--yes", "--data-dir", tmp_path)
    assert (written.returncode, written.stdout) == (0, "3号机的温度阈值已从 75°C 改为 80°C。\n")
    with closing(sqlite3.connect(tmp_path / "packs/plant/plant.db")) as db:
        stored = db.execute("SELECT temperature_limit FROM devices WHERE id = 'M-03'").fetchone()
    assert stored == (80,)
    read = skillyard("ask", "3号机温度阈值是多少", "--data-dir", tmp_path)
    assert read.stdout == "3号机的温度阈值是 80°C。\n"


def test_a_reading_in_the_speakers_language_with_the_steps(ask):
    assert ask("3号机现在温度多少").stdout == "3号机当前温度 64.5°C。\n"
    run = ask("what is the temperature of M-03", "--explain")
    assert "64.5°C." in run.stdout
    steps = [line.split()[0] for line in run.stderr.splitlines()]
    assert steps[:5] == ["normalize", "recall", "rerank", "gate", "execute"]


@pytest.mark.full
def test_only_a_yes_confirms_and_a_failure_is_a_failure(ask):
    for answer in ("", "\n", "n\n", "y?\n", "启动5号机\n"):
        assert "已取消" in ask("启动5号机", stdin=answer).stdout
    assert ask("启动5号机", stdin="确认\n").stdout.endswith("5号机已启动。\n")
    again = ask("启动5号机", "--yes")
    assert again.returncode == 1
    assert again.stdout.endswith("失败：设备已经在运行\n")


@pytest.mark.full
def test_yes_does_not_turn_a_negation_into_a_write(ask):
    assert "不执行" in ask("别停2号空压机", "--yes").stdout
    assert "运行中" in ask("2号空压机状态怎么样").stdout


@pytest.mark.full
def test_a_tool_with_no_binding_is_shown_and_not_run(tmp_path):
    level = {"properties": {"level": {"type": "integer"}}}
    tool = {"name": "dim", "examples": ["dim the lamp to 3", "dim it to 7"], "parameters": level}
    (tmp_path / "tools.json").write_text(json.dumps([tool]))
    run = skillyard("ask", "dim the lamp to 5", "--yes", "--skills", tmp_path / "tools.json")
    assert run.returncode == 0
    assert "dim (level 5)" in run.stdout
    assert "nothing ran" in run.stdout


def assert_one_message(run, *words):
    (line,) = [line for line in run.stderr.splitlines() if line != "Loading models..."]
    assert (run.returncode, run.stdout) == (1, "")
    assert all(word in line for word in ["skillyard: ", *words]), line


@pytest.mark.full
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([" \u3000"], ["blank"]),
        (["长" * 2001], ["2001", "2000"]),
        (["温度", "--skills", "/no/such/pack"], ["/no/such/pack"]),
        (["温度", "--skill", "set_sped"], ["set_sped", "set_speed"]),
        (["温度", "--model", "/no/such/model"], ["/no/such/model", "no such folder"]),
        (["温度", "--target", "127.0.0.1:1", "--model", "m"], ["--model", "--target"]),
    ],
)
def test_bad_input_gets_one_message(tmp_path, arguments, words):
    assert_one_message(skillyard("ask", *arguments, "--data-dir", tmp_path), *words)


@pytest.mark.full
def test_a_broken_pack_names_the_file_and_the_field(tmp_path):
    (tmp_path / "tools.json").write_text('[{"name": "dim", "effect": "maybe"}]')
    run = skillyard("ask", "dim", "--skills", tmp_path / "tools.json")
    assert_one_message(run, "tools.json", "dim", "effect")


@pytest.mark.full
def test_an_executor_that_cannot_start(tmp_path):
    (tmp_path / "journal.db").write_text("not a database, and long enough to be looked at")
    assert_one_message(skillyard("ask", "温度", "--data-dir", tmp_path), "executor", "journal.db")


@pytest.mark.full
def test_a_taken_port_and_a_dead_server(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        run = skillyard("up", "--port", port, "--data-dir", tmp_path)
        assert_one_message(run, str(port), "in use")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        target = f"127.0.0.1:{deaf.getsockname()[1]}"
        assert_one_message(
            skillyard("ask", "温度", "--target", target), target, "cannot be reached"
        )


@pytest.mark.full
def test_the_documented_chat(tmp_path):
    page = (Path(__file__).parents[3] / "docs/dialogue.md").read_text("utf-8")
    lines = page.split("```")[1].splitlines(keepends=True)[1:]
    said = "".join(line[2:] for line in lines if line.startswith("> "))
    run = skillyard("chat", "--data-dir", tmp_path, stdin=said)
    assert run.stdout == "".join(line for line in lines if not line.startswith("> "))
