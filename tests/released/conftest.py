"""The last release's source and docs, from git's history."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

COMMIT = "9701a56"
PACKAGES = ("protos", "batching", "client", "skills", "server")


@dataclass
class Checkout:
    root: Path

    def page(self, name):
        return (self.root / "docs" / name).read_text("utf-8")

    def blocks(self, name, language):
        return re.findall(rf"```{language}\n(.*?)```", self.page(name), re.DOTALL)

    @property
    def docs(self):
        pages = [*self.root.glob("README*.md"), *self.root.glob("docs/*.md")]
        return "\n".join(page.read_text("utf-8") for page in sorted(pages))

    def python(self, *arguments):
        """Runs Python with this checkout's packages, and returns what it printed."""
        path = os.pathsep.join(str(self.root / package) for package in PACKAGES)
        run = subprocess.run(
            [sys.executable, "-P", *arguments],
            env=os.environ | {"PYTHONPATH": path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert run.returncode == 0, run.stderr
        return run.stdout


@pytest.fixture(scope="session")
def current():
    return Checkout(Path(__file__).parents[2])


@pytest.fixture(scope="session")
def released(current, tmp_path_factory):
    archive = subprocess.run(["git", "archive", COMMIT], cwd=current.root, capture_output=True)
    assert archive.returncode == 0, f"These tests need commit {COMMIT}: `git fetch --unshallow`."
    root = tmp_path_factory.mktemp("released")
    subprocess.run(["tar", "x", "-C", root], input=archive.stdout, check=True)
    return Checkout(root)
