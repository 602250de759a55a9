"""Load and calls over a recent period, and how its sentences differ from those before it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from google.protobuf.timestamp_pb2 import Timestamp

from skillyard_protos.v1 import trace_pb2 as pb
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.traces.calls import attempts, failures
from skillyard_server.traces.store import TraceStore

_EARLIER = 7  # Times as long, so that a day is set against a whole week.
_ROWS = 100_000
_POINTS = 48
# A drift is large enough to matter, and too many standard errors to be chance.
_ENOUGH_SENTENCES, _STANDARD_ERRORS = 30, 3.5
_SHIFT, _SKILL_SHIFT = 0.05, 0.1


def traffic(
    store: TraceStore, now: float, seconds: float, skills: Sequence[Skill] = ()
) -> pb.GetTrafficResponse:
    start = now - seconds
    turns = store.between(start, now, _ROWS)
    recent = [row for row in turns if row.routed]
    earlier = [row for row in store.between(start - _EARLIER * seconds, start, _ROWS) if row.routed]
    commands = store.commands_between(start, now, _ROWS)
    return pb.GetTrafficResponse(
        recent=_period(recent),
        earlier=_period(earlier),
        drifted=_drifted(recent, earlier),
        load=_load(turns, start, seconds / _POINTS),
        attempts=attempts(commands, {skill.id: skill for skill in skills}),
        failures=failures(commands),
    )


def _measures(rows: Sequence[Any]) -> dict[str, list[float]]:
    return {
        "confidence": [row.confidence for row in rows],
        "clarifications": [row.decision == "clarify" for row in rows],
        "rejections": [row.decision == "reject" for row in rows],
    }


def _skills(rows: Sequence[Any]) -> Counter[str]:
    return Counter(row.skill for row in rows if row.decision not in ("clarify", "reject"))


def _period(rows: Sequence[Any]) -> pb.Period:
    skills = _skills(rows)
    total = skills.total()
    means: dict[str, Any] = {name: fmean(v) for name, v in _measures(rows).items() if v}
    return pb.Period(sentences=len(rows), skills={s: n / total for s, n in skills.items()}, **means)


def _drifted(recent: Sequence[Any], earlier: Sequence[Any]) -> Iterator[str]:
    if min(len(recent), len(earlier)) < _ENOUGH_SENTENCES:
        return
    for (name, new), old in zip(
        _measures(recent).items(), _measures(earlier).values(), strict=True
    ):
        both = [*new, *old]
        variance = fmean(value * value for value in both) - fmean(both) ** 2
        if _differs(fmean(new) - fmean(old), variance, len(new), len(old), _SHIFT):
            yield name
    now, then = _skills(recent), _skills(earlier)
    m, n = now.total(), then.total()
    for skill, count in (now + then).items() if m and n else ():
        share = count / (m + n)
        if _differs(now[skill] / m - then[skill] / n, share * (1 - share), m, n, _SKILL_SHIFT):
            yield "skills"
            return


def _differs(gap: float, variance: float, m: int, n: int, least: float) -> bool:
    error = math.sqrt(max(variance, 0) * (1 / m + 1 / n))
    return abs(gap) >= max(least, _STANDARD_ERRORS * error)


def _load(rows: Sequence[Any], start: float, step: float) -> Iterator[pb.LoadPoint]:
    parts: list[list[Any]] = [[] for _ in range(_POINTS)]
    for row in rows:
        parts[min(int((row.time - start) / step), _POINTS - 1)].append(row)
    for at, part in enumerate(parts):
        times = sorted(row.milliseconds for row in part) or [0.0]
        yield pb.LoadPoint(
            time=Timestamp(seconds=int(start + at * step)),
            requests=len(part),
            errors=sum(row.decision == "error" for row in part),
            p50_milliseconds=times[len(times) // 2],
            p95_milliseconds=times[int(0.95 * len(times))],
        )
