"""A small pack to publish to, and a real server that runs it."""

import contextlib
import shutil
from dataclasses import dataclass
from pathlib import Path

from loadtest.servers import Caller
from skillyard import Client
from skillyard_protos.v1 import registry_pb2 as pb
from skillyard_protos.v1.trace_pb2 import GetTraceRequest
from tests.processes import Running, skillyard, up

KILN = Path(__file__).with_name("kiln_pack")
# What query_power's card must say to take query_humidity's test sentences.
THEFT = ("examples: [", "examples: [2号烘箱现在的湿度, 看看1号烘箱湿度, ")


def copy_of_kiln(folder, **edits):
    shutil.copytree(KILN, folder, ignore=shutil.ignore_patterns("__pycache__"))
    for skill, change in edits.items():
        edit(folder / "cards" / f"{skill}.yaml", *change)
    return folder


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


@dataclass
class Kiln:
    folder: Path
    running: Running
    call: Caller

    @property
    def pack(self):
        return self.folder / "pack"

    @property
    def writes(self):
        path = self.folder / "packs" / "kiln" / "writes"
        return path.read_text().splitlines() if path.exists() else []

    def client(self, **options):
        return Client(self.running.target, **options)

    def cli(self, *arguments, status=0):
        """With no --target, as on the server's own machine."""
        run = skillyard(*arguments, "--data-dir", self.folder)
        assert run.returncode == status, run.stdout + run.stderr
        return run.stdout + run.stderr

    def change(self, skill, old, new):
        card = self.call(pb.GetCardRequest(skill=skill))
        assert old in card.text
        return pb.FileChange(
            path=card.path, text=card.text.replace(old, new, 1), base_digest=card.digest
        )

    def publish(self, *changes, **terms):
        return self.call(pb.PublishRequest(changes=changes, terms=pb.Terms(**terms))).publication

    def releases(self):
        return self.call(pb.ListReleasesRequest())

    def events(self):
        return self.call(pb.ListEventsRequest()).events

    def trace(self, result):
        return self.call(GetTraceRequest(id=result.trace_id)).trace


@contextlib.contextmanager
def kiln_up(folder, *flags, env=None):
    if not (folder / "pack").exists():
        copy_of_kiln(folder / "pack")
    with (
        up(folder, "--skills", folder / "pack", *flags, env=env) as running,
        Caller(running.target) as call,
    ):
        yield Kiln(folder, running, call)
