"""What a start keeps on disk for the next, with the real command."""

import json
import os

import pytest

from skillyard_skills.pack import PLANT
from tests.kiln import copy_of_kiln, edit
from tests.processes import skillyard, write_rows

SENTENCES = ["2号烘箱现在的湿度", "1号烘箱功率多少", "今天天气怎么样"]

pytestmark = pytest.mark.full


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("SKILLYARD_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("SKILLYARD_SKILLS", str(copy_of_kiln(tmp_path / "pack")))
    return tmp_path


def routed(site, sentences=SENTENCES, *flags):
    rows = write_rows(site / "rows.jsonl", [{"text": text} for text in sentences])
    run = skillyard("route", rows, *flags)
    assert run.returncode == 0, run.stderr
    lines = map(json.loads, run.stdout.splitlines())
    return [(r["skill"], r["decision"], r["arguments"], round(r["confidence"], 3)) for r in lines]


def imported(run):
    return {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}


def entries(folder):
    """A file that is written again is another file."""
    return {path: path.stat().st_ino for path in folder.rglob("*") if path.is_file()}


def test_a_second_start_makes_nothing_and_a_damaged_file_is_made_again(site):
    first = routed(site)
    kept = entries(site / "cache/skillyard")
    assert kept
    assert routed(site) == first
    assert entries(site / "cache/skillyard") == kept
    sizes = {path: path.stat().st_size for path in kept}
    for path, size in sizes.items():
        os.truncate(path, size // 2)
    assert routed(site) == first
    assert all(path.stat().st_size == size for path, size in sizes.items())


def test_a_start_keeps_the_parsed_cards(site):
    routed(site)
    assert any(b'"templates": ' in path.read_bytes() for path in entries(site / "cache/skillyard"))


def test_an_edited_card_is_not_answered_from_the_cache(site):
    sentence, flag = ["炉膛里潮不潮"], f"--skills={site / 'pack'}"
    assert routed(site, sentence, flag)[0][0] != "query_power"
    edit(site / "pack/cards/query_power.yaml", "examples: [", "examples: [炉膛里潮不潮, ")
    assert routed(site, sentence, flag)[0][0] == "query_power"


def test_what_comes_of_labelled_rows_stays_in_the_data_folder(site):
    routed(site)
    from_cards = entries(site / "cache/skillyard")
    skills = {"湿度": "query_humidity", "功率": "query_power"}
    asked = ("报一下{}", "我想知道烘箱的{}", "{}给我看看", "烘箱{}咋样", "现在{}高不高")
    rows = [
        {"text": a.format(word), "skill": skill} for word, skill in skills.items() for a in asked
    ]
    labelled = write_rows(site / "labelled.jsonl", rows)
    routed(site, SENTENCES, f"--learn={labelled}")
    assert not (site / "data/cache").exists()
    run = skillyard("calibrate", labelled, "--learn")
    assert run.returncode == 0, run.stderr
    first = routed(site)
    from_rows = entries(site / "data/cache")
    assert from_rows
    assert routed(site) == first
    assert (entries(site / "cache/skillyard"), entries(site / "data/cache")) == (
        from_cards,
        from_rows,
    )


def test_the_cpu_profile_imports_neither_torch_nor_transformers(site):
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1", "SKILLYARD_SKILLS": str(PLANT)}
    never = {"torch", "transformers", "referencing"}
    for unused in (never, {*never, "onnx", "alembic", "rich.console"}):
        run = skillyard("ask", "3号机现在温度多少", "--profile=cpu", env=env)
        assert "°C" in run.stdout
        assert "onnxruntime" in imported(run)
        assert not imported(run) & unused


def test_a_tagger_that_the_cards_teach_is_trained_once(site):
    said = {"红": "纸巾 螺丝 胶水 手套", "蓝": "扳手 电池 口罩 砂纸"}
    books = {"红": "b1", "蓝": "b2"}  # No parser could know.
    examples = [
        {
            "text": f"把{thing}记到{colour}本子上",
            "arguments": {"entry": thing, "book": books[colour]},
        }
        for colour, things in said.items()
        for thing in things.split()
    ]
    fields = {"entry": {"type": "string"}, "book": {"type": "string", "enum": ["b1", "b2"]}}
    schema = {
        "type": "object",
        "properties": fields,
    }
    tool = {"name": "jot", "description": "备忘", "parameters": schema, "examples": examples}
    (tools := site / "tools.json").write_text(json.dumps([tool]))
    rows = write_rows(site / "rows.jsonl", [{"text": "把油漆记到蓝本子上"}])
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    runs = [skillyard("route", rows, f"--skills={tools}", "--profile=cpu", env=env) for _ in "12"]
    assert ["torch" in imported(run) for run in runs] == [True, False]
    first, second = (json.loads(run.stdout) for run in runs)
    assert first["arguments"]["entry"] == "油漆"
    assert first["call_confidence"] == pytest.approx(second["call_confidence"], abs=1e-3)
    assert first["arguments"] == second["arguments"]
