"""The commands, flags, Python names, settings, scripts and extras of the released docs remain."""

import json
import re
import subprocess
import tomllib
from pathlib import Path

import pytest

pytestmark = pytest.mark.full

SURFACE = Path(__file__).with_name("surface.py")
SETTINGS = """
import json
from skillyard_server.settings import Settings
settings = Settings()
print(json.dumps({"given": list(settings.model_fields_set)} | settings.model_dump(mode="json")))
"""
# For settings with no default. "1" suits the rest, as a number, a switch, a name or a path.
SAMPLES = {"profile": "cpu", "time_zone": "Asia/Shanghai", "database": "postgresql:///skillyard"}


@pytest.fixture(scope="module")
def surfaces(released, current):
    return [json.loads(version.python(SURFACE)) for version in (released, current)]


def test_commands_and_flags(surfaces):
    """All of them, since the docs leave the flags to `--help`."""
    old, new = (set(surface["commands"]) for surface in surfaces)
    assert "skillyard feedback accept --skill" in old
    assert old - new == set()


def test_python_names_and_parameters(released, surfaces):
    code = " ".join(re.findall(r"```.*?```|`.*?`", released.docs, re.DOTALL))
    words = set(re.findall(r"\w+", code))
    old, new = (set(surface["names"]) for surface in surfaces)
    # The docs show none of the methods of `Backend` or `FakeBackend`.
    shown = {n for n in old if set(n.split(".")) <= words and "Backend." not in n}
    assert {"skillyard_batching.BatchQueue.patience", "skillyard.Client.ask.now"} <= shown
    assert {name for name in old if name.count(".") == 1} - new == set()
    assert shown - new == set()


def settings_of(version):
    return json.loads(version.python("-c", SETTINGS))


@pytest.fixture(scope="module")
def defaults(released):
    return {name: value for name, value in settings_of(released).items() if name != "given"}


def test_settings_keep_their_defaults(current, defaults):
    now = settings_of(current)
    # `skills` is the bundled pack, wherever that is installed. The changelog has `rerank`'s step.
    assert {name for name, value in defaults.items() if now[name] != value} == {"skills", "rerank"}


@pytest.mark.parametrize("source", ["variables", "file"])
def test_settings_are_read_as_before(released, current, defaults, source, tmp_path, monkeypatch):
    stated = {
        name: SAMPLES.get(name, "1") if value in (None, "") else value
        for name, value in defaults.items()
        if name != "config"
    }
    variables = {name.lower() for name in re.findall(r"SKILLYARD_(\w+)", released.docs)}
    assert variables <= defaults.keys()
    if source == "file":
        (tmp_path / "settings.yaml").write_text(json.dumps(stated))
        monkeypatch.setenv("SKILLYARD_CONFIG", str(tmp_path / "settings.yaml"))
    else:
        for name, value in stated.items():
            monkeypatch.setenv(f"SKILLYARD_{name.upper()}", str(value))
    old, new = settings_of(released), settings_of(current)
    assert stated.keys() <= set(new["given"])
    assert {name: new[name] for name in stated} == {name: old[name] for name in stated}


def test_scripts_and_benchmarks(released, current):
    scripts = set(re.findall(r"(?:scripts/[\w.-]+|examples/\w+/run|\.ci/run)", released.docs))
    scripts = {script for script in scripts if not script.endswith(".txt")}  # Not a program.
    assert "scripts/gpu-check" in scripts
    assert [script for script in scripts if not (current.root / script).is_file()] == []

    usage = subprocess.run([current.root / "scripts/bench"], capture_output=True, text=True).stderr
    benchmarks = set(re.findall(r"scripts/bench ([a-z-]+)", released.docs))
    assert "routing" in benchmarks
    assert benchmarks - set(usage.split()) == set()


@pytest.mark.parametrize(
    ("script", "parser"),
    [
        ("bench signals", "loadtest/benchmarks/signals.py"),
        ("gpu-check", "loadtest/gpu_check.py"),
        ("load", "loadtest/load.py"),
        ("test", "tests/conftest.py"),
    ],
)
def test_flags_of_scripts(released, current, script, parser):
    """By their source, since even `--help` imports torch or installs an environment."""
    lines = " ".join(re.findall(rf"scripts/{script}\b([^`\n]*)", released.docs))
    flags = set(re.findall(r"--[a-z-]+", lines))
    files = (f"scripts/{script.split()[0]}", parser)
    source = "".join((current.root / file).read_text("utf-8") for file in files)
    assert flags
    assert flags - set(re.findall(r'(?:"|= )(--[a-z-]+)', source)) == set()


def test_extras(released, current):
    table = re.search(r"\| Extra \|.*?\n\n", released.page("deploy.md"), re.DOTALL)[0]
    extras = set(re.findall(r"`(\w+)`", table))
    project = tomllib.loads((current.root / "pyproject.toml").read_text("utf-8"))["project"]
    assert "server" in extras
    assert extras - project["optional-dependencies"].keys() == set()
