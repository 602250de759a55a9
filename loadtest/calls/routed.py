"""Runs the real `skillyard route` on a set, and watches what its learning costs."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from typing import Any, Self

from loadtest.calls.sets import Trial
from loadtest.servers import PROGRAM

_RSS_BYTES = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Answer:
    skill: str | None
    arguments: dict[str, Any]
    decision: str
    first: str | None
    confidence: float
    steps: int

    @classmethod
    def parse(cls, line: str) -> Self:
        row = json.loads(line)
        first = next((candidate["skill"] for candidate in row["candidates"]), None)
        steps = len(row.get("steps") or [row])
        return cls(row["skill"], row["arguments"], row["decision"], first, row["confidence"], steps)


@dataclass(frozen=True)
class Routed:
    answers: list[Answer]
    seconds: float
    """From the command's start to its first answer: loading the models, then learning."""
    gigabytes: float
    """The peak of the process's resident memory."""


def route(trial: Trial) -> Routed:
    learn = [f"--learn={trial.learned_file}"] if trial.learned_file else []
    command = [str(PROGRAM), "route", str(trial.test_file), f"--skills={trial.tools_file}", *learn]
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        assert process.stdout
        lines = [process.stdout.readline()]
        seconds = time.perf_counter() - began
        lines += process.stdout
        _, failed, usage = os.wait4(process.pid, 0)
    if failed:
        sys.exit(f"skillyard route failed on {trial.name}")
    return Routed(list(map(Answer.parse, lines)), seconds, usage.ru_maxrss * _RSS_BYTES / 1e9)
