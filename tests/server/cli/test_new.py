import re
import shlex
from pathlib import Path

import pytest

from skillyard_skills.pack import load_pack
from tests.processes import skillyard

pytestmark = pytest.mark.full

GUIDE = Path(__file__).parents[3] / "docs/first-skill.md"


def test_the_guide_works_as_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SKILLYARD_DATA_DIR", str(tmp_path / "data"))
    blocks = re.findall(r"(.*?)```(\w+)\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL)
    for prose, language, block in blocks:
        if language != "console":
            with Path(re.findall(r"`(ovens/\S+)`", prose)[-1]).open("a", encoding="utf-8") as file:
                file.write(block)
            continue
        for command, shown in re.findall(r"\$ scripts/run (.*)\n([^$]*)", block):
            run = skillyard(*shlex.split(command))
            assert run.returncode == 0, run.stderr
            assert run.stdout.endswith(shown)
    assert (tmp_path / "data/packs/ovens/bakes.log").read_text().endswith(" O-2 90\n")


def test_the_pack_is_named_after_its_folder_and_replaces_nothing(tmp_path):
    folder = tmp_path / "二 车间: #1"
    assert skillyard("new", folder).returncode == 0
    assert load_pack(folder).name == "二-车间-1"
    (folder / "handlers.py").write_text("mine")
    for taken in (folder, folder / "handlers.py"):
        again = skillyard("new", taken)
        assert (again.returncode, again.stderr.count("\n")) == (1, 1)
    assert (folder / "handlers.py").read_text() == "mine"
