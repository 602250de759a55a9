"""Records what each step of the pipeline came to, and how long it took."""

import time
from collections.abc import Sequence

from skillyard_protos.v1.router_pb2 import Candidate, Command, Decision, Reason, Stage
from skillyard_protos.values import enum_name


class Stopwatch:
    def __init__(self) -> None:
        self._stages: list[Stage] = []
        self._since = time.perf_counter_ns()

    def lap(self, name: str, outcome: str) -> None:
        now = time.perf_counter_ns()
        stage = Stage(name=name, outcome=outcome)
        stage.duration.FromNanoseconds(now - self._since)
        self._since = now
        self._stages.append(stage)

    def take(self) -> list[Stage]:
        stages, self._stages = self._stages, []
        return stages


def listed(candidates: Sequence[Candidate]) -> str:
    return ", ".join(f"{candidate.skill} {candidate.score:.2f}" for candidate in candidates)


def verdict(command: Command) -> str:
    return f"{enum_name(Decision, command.decision)} ({enum_name(Reason, command.reason)})"
