"""Runs the real `skillyard` command."""

import contextlib
import json
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import grpc
import psutil

SKILLYARD = Path(sys.executable).with_name("skillyard")


def skillyard(*arguments, stdin="", env=None):
    command = [SKILLYARD, *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, env=env)


def routed(folder, rows, *flags):
    path = write_rows(folder / "rows.jsonl", rows)
    run = skillyard("route", path, *flags)
    assert run.returncode == 0, run.stderr
    return [json.loads(line) for line in run.stdout.splitlines()]


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")
    return path


@dataclass
class Running:
    process: subprocess.Popen
    target: str
    executor: str
    log: Path
    link: str
    token: str
    metrics: str | None = None
    ready_line: str = ""

    @property
    def console(self):
        return self.link.partition("/#")[0]

    @property
    def headers(self):
        """The owner's, for a client that is not the SDK."""
        return {"authorization": f"Bearer {self.token}"}

    @property
    def metadata(self):
        return tuple(self.headers.items())

    @property
    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)


@contextlib.contextmanager
def up(folder, *flags, env=None):
    log = folder / "up.log"
    command = [SKILLYARD, "up", "--port=0", f"--data-dir={folder}", *map(str, flags)]
    with (
        log.open("w") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True, env=env) as run,
    ):
        try:
            addresses = re.findall(r"127\.0\.0\.1:\d+", ready := run.stdout.readline())
            assert addresses, log.read_text()
            link = run.stdout.readline().split()[-1]
            token = (folder / "owner.token").read_text().strip()
            yield Running(run, *addresses[:2], log, link, token, *addresses[2:], ready_line=ready)
        finally:
            run.terminate()


class _Bearer(grpc.UnaryUnaryClientInterceptor, grpc.StreamStreamClientInterceptor):
    def __init__(self, token):
        self._header = ("authorization", f"Bearer {token}")

    def intercept_unary_unary(self, proceed, details, request):
        metadata = [*(details.metadata or ()), self._header]
        return proceed(details._replace(metadata=metadata), request)

    intercept_stream_stream = intercept_unary_unary


def with_token(channel, token):
    return grpc.intercept_channel(channel, _Bearer(token))


def eventually(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.1)
    return False


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
