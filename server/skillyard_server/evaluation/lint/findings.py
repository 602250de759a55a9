"""What `skillyard lint` finds, and how it reads in a terminal."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from skillyard_protos.v1.registry_pb2 import LintFinding
from skillyard_server.evaluation.text import one_line


@dataclass(frozen=True)
class Finding:
    skill: str
    rule: str
    problem: str
    fix: str
    severity: Literal["error", "advice"] = "advice"


def findings_text(findings: Sequence[Finding | LintFinding], skills: int) -> str:
    """Errors first. A fix is said once, and so is a problem that several cards share."""
    groups: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for each in sorted(findings, key=lambda each: (each.severity != "error", each.rule)):
        groups[f"{each.severity} [{each.rule}] {each.fix}"][each.problem].append(each.skill)
    lines = []
    for heading, problems in groups.items():
        lines.append(heading)
        lines += [f"  {one_line(', '.join(ids) + ': ' + what)}" for what, ids in problems.items()]
        lines.append("")
    errors = sum(each.severity == "error" for each in findings)
    lines.append(f"Skills: {skills}. Errors: {errors}. Advice: {len(findings) - errors}.")
    return "\n".join(lines)
