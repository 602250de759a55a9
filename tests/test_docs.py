"""The guides' examples are run by the tests of what they show. These check the rest."""

import re
from pathlib import Path

import pytest
from typer.main import get_command

from skillyard_server.cli.main import program

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def test_the_files_that_the_architecture_names_exist():
    packages = ROOT.glob("*/skillyard*")
    known = [f"{path}/" for package in packages for path in (package, *package.rglob("*"))]
    text = (ROOT / "docs/architecture.md").read_text("utf-8")
    named = re.findall(r"`([\w/]+(?:/|\.py|\.js|\.yaml))`", text)
    assert len(named) > 100
    missing = [n for n in named if not any(k.endswith(f"/{n.rstrip('/')}/") for k in known)]
    assert [name for name in missing if not (ROOT / name).exists()] == []


def test_the_architecture_lists_every_module():
    listing = (ROOT / "docs/architecture.md").read_text("utf-8").partition("## Every module")[2]
    listed = re.findall(r"(?<= )(\w+)(?=\s)", listing.split("```")[1])
    paths = (path for path in ROOT.glob("*/skillyard*/**/*.py") if path.stem != "__init__")
    modules = [path.stem for path in paths if not {"packs", "migrations", "v1"} & set(path.parts)]
    assert sorted(listed) == sorted(modules)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_flags_and_links_exist(page):
    text = page.read_text("utf-8")
    for line in re.findall(
        r"(?:^|[`( ])(?<!from )(?:skillyard|scripts/run) ([a-z][^`\n#&)]*)", text, re.MULTILINE
    ):
        command, words = get_command(program()), line.partition(" -- ")[0].split()
        while words and hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        known = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
        assert set(re.findall(r"(?<![\w-])--[a-z-]+", " ".join(words))) <= known, line
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
            ]
