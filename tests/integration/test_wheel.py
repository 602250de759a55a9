"""`scripts/install-check` installs the extras too, which takes minutes."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FOLDERS = ("protos/", "batching/", "client/", "skills/", "server/")


@pytest.mark.full
def test_the_wheel_holds_every_file_and_alone_is_the_sdk(tmp_path):
    def run(*command):
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    tracked = run(
        "git", "-C", ROOT, "ls-files", *(f"{folder}*/*" for folder in FOLDERS)
    ).stdout.split()
    with zipfile.ZipFile(wheel) as archive:
        assert {path.partition("/")[2] for path in tracked} <= set(archive.namelist())

    run(sys.executable, "-m", "venv", "env")
    assert run("env/bin/pip", "install", "--no-compile", wheel).returncode == 0
    program = "from skillyard import *; fake = FakeBackend(FakeSkill('a', {'hi': {}}))\n"
    program += "print(Client(fake).ask('hi').outcome)"
    assert run("env/bin/python", "-c", program).stdout == "done\n"
    assert [
        run("env/bin/python", "-c", f"import {name}").returncode for name in ("torch", "numpy")
    ] == [1, 1]
    refused = run("env/bin/skillyard", "ask", "你好")
    assert (refused.returncode, "`server` extra" in refused.stderr) == (1, True)
