"""The lint rule that tries the test sentences which state their arguments."""

import json
from collections.abc import Collection, Mapping
from typing import Any

from skillyard_protos.values import from_struct
from skillyard_server.evaluation.cases import card_tests
from skillyard_server.evaluation.lint.findings import Finding
from skillyard_server.evaluation.outcome import Outcome
from skillyard_server.evaluation.runner import run_on_releases
from skillyard_server.observability.progress import Progress
from skillyard_server.routing.engine import Engine

_FIX = "Add an example that is worded like it, or mend the test. A relative time needs a `now`."


async def call_findings(engine: Engine, only: Collection[str], progress: Progress) -> list[Finding]:
    pack = engine.release.pack
    tried = set(only) - pack.disabled
    if not (cases := [c for c in card_tests(pack) if c.is_a_call and c.skill in tried]):
        return []
    (outcomes,) = await run_on_releases(engine, [engine.release], cases, progress)
    return [
        Finding(str(each.case.skill), "call-test", _problem(each), _FIX, "error")
        for each in outcomes
        if not each.exact
    ]


def _problem(outcome: Outcome) -> str:
    case = outcome.case
    calls = [_call(c.skill, from_struct(c.arguments)) for c in outcome.commands if c.skill]
    got = " and ".join(calls) or f"no skill ({outcome.decision})"
    return f'"{case.text}": expected {_call(str(case.skill), case.arguments or {})}, got {got}'


def _call(skill: str, arguments: Mapping[str, Any]) -> str:
    return f"{skill} {json.dumps(arguments, ensure_ascii=False, sort_keys=True)}"
