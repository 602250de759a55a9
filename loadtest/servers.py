"""Starts the real `skillyard up` for a benchmark, on a data folder of its own."""

import contextlib
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Running:
    process: psutil.Process
    address: str
    start_seconds: float


@contextlib.contextmanager
def listening(*command: str | Path, env: dict[str, str] | None = None) -> Iterator[Running]:
    """`command` prints its address once it is ready."""
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as process:
        try:
            assert process.stdout
            if not (address := re.search(r"127\.0\.0\.1:\d+", process.stdout.readline())):
                sys.exit("the server did not start")
            yield Running(psutil.Process(process.pid), address[0], time.perf_counter() - began)
        finally:
            process.terminate()


@contextlib.contextmanager
def skillyard_up(*flags: str) -> Iterator[Running]:
    program = Path(sys.executable).with_name("skillyard")
    with (
        tempfile.TemporaryDirectory(prefix="skillyard-") as scratch,
        listening(program, "up", "--port=0", f"--data-dir={scratch}", *flags) as running,
    ):
        yield running
