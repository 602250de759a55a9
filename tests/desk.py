"""A pack with tables, files, a job and an approval, and a real server that runs it."""

import contextlib
import json
import os
import re
import secrets
from dataclasses import dataclass
from pathlib import Path

from loadtest.servers import Caller
from skillyard_protos.v1.access_pb2 import CreateTokenRequest
from tests.processes import Running, skillyard

DESK = Path(__file__).with_name("desk_pack")


def id_in(text):
    """Of the approval or the job that it tells of."""
    return re.search(r"[AJ]\d{8}", text)[0]


@dataclass
class Desk:
    folder: Path
    running: Running | None = None
    call: Caller | None = None

    def person(self, *roles):
        """A new name, and its token."""
        name = f"p{secrets.token_hex(4)}"
        return name, self.call(CreateTokenRequest(name=name, roles=roles)).secret

    def ledger(self, caller):
        path = self.folder / "packs" / "desk" / "ledger"
        lines = (
            (line.partition(" ") for line in path.read_text().splitlines()) if path.exists() else ()
        )
        return [what for who, _, what in lines if who.rpartition("/")[2] == caller]

    @contextlib.contextmanager
    def holding_jobs(self, caller):
        hold = self.folder / "packs" / "desk" / f"hold-{caller}"
        hold.parent.mkdir(parents=True, exist_ok=True)
        hold.touch()
        yield
        hold.unlink()

    def cli(self, *arguments, token="", status=0, stdin=""):
        """With no server, it uses the data folder."""
        where = ["--skills", DESK, "--data-dir", self.folder]
        where = ["--target", self.running.target] if self.running else where
        env = os.environ | {"SKILLYARD_TOKEN": token} if token else None
        run = skillyard(*arguments, *where, env=env, stdin=stdin)
        assert run.returncode == status, run.stdout + run.stderr
        return run

    def json(self, *arguments, **options):
        return json.loads(self.cli(*arguments, "--json", **options).stdout)
