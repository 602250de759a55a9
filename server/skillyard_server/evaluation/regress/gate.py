"""The regression gate: tries a draft beside the served release, and lints what it changes."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

from cachetools import LRUCache

from skillyard_protos.v1 import comparison_pb2 as pb
from skillyard_server.evaluation.cases import Case, gate_cases
from skillyard_server.evaluation.lint.findings import Finding
from skillyard_server.evaluation.lint.replies import reply_findings
from skillyard_server.evaluation.outcome import Outcome
from skillyard_server.evaluation.regress.breaking_changes import breaking_changes
from skillyard_server.evaluation.regress.comparison import compare
from skillyard_server.evaluation.runner import Cache, run_on_releases
from skillyard_server.labels import Label
from skillyard_server.observability.progress import Progress, silent

if TYPE_CHECKING:
    from skillyard_server.release.release import Release
    from skillyard_server.routing.engine import Engine

_CACHE_BYTES = 16 << 20  # About 20,000 sentences.


@dataclass(frozen=True)
class GateResult:
    comparison: pb.Comparison
    """Any of its regressions blocks the draft."""
    findings: list[Finding]
    """What lint says of the changed cards, and its new errors on any other."""


class Gate:
    """It remembers each release's answers, so publishing after a dry run tries nothing again."""

    def __init__(self, engine: "Engine", progress: Progress = silent) -> None:
        self._engine, self._progress = engine, progress
        self._cache: Cache = LRUCache(_CACHE_BYTES, len)
        self._misses = engine.evaluation_misses

    async def judge(
        self,
        served: "Release",
        draft: "Release",
        rows: Iterable[Label] = (),
        traffic: Iterable[Case] = (),
    ) -> GateResult:
        cases = gate_cases(served.pack, draft.pack, rows, traffic)
        if self._misses != self._engine.evaluation_misses:  # Those answers lacked the model.
            self._cache.clear()
            self._misses = self._engine.evaluation_misses
        before, after = await run_on_releases(
            self._engine, [served, draft], cases, self._progress, self._cache
        )
        comparison = await asyncio.to_thread(compare, before, after, served.pack, draft.pack)
        findings, errors = await self._lint(served, draft, after)
        lost = await asyncio.to_thread(breaking_changes, served.pack, draft.pack)
        regressions = [*lost, *_of_lint(errors), *comparison.regressions]
        comparison.ClearField("regressions")
        comparison.regressions.extend(regressions)
        return GateResult(comparison, findings)

    async def _lint(
        self, served: "Release", draft: "Release", outcomes: Sequence[Outcome]
    ) -> tuple[list[Finding], list[Finding]]:
        """What to show, and the new errors. An error that is served already bars no other edit."""
        old, new = served.pack, draft.pack
        # A new alias or a changed contract can fail the reply tests of a card that is as it was.
        tested = [skill for skill, entry in new.entries.items() if entry.reply_tests]
        misworded = {each.skill for each in await asyncio.to_thread(reply_findings, new, tested)}
        if old.files == new.files and not misworded:
            return [], []
        changed = {skill for skill in new.entries if old.text_of(skill) != new.text_of(skill)}
        # An edit can put another card in error only if that card does not win with its examples.
        missed = {(each.case.skill, each.case.text) for each in outcomes if not each.hit}
        routed = new.routed_skills
        beaten = {s.id for s in routed for text in s.card.examples if (s.id, text) in missed}
        bare = {s.id for s in routed if not s.card.examples}
        found = await self._findings(draft, changed | beaten | bare | misworded)
        errors = [each for each in found if each.severity == "error"]
        known = await self._findings(served, {each.skill for each in errors} & old.entries.keys())
        errors = [each for each in errors if _fault(each) not in map(_fault, known)]
        return [each for each in found if each.skill in changed or each in errors], errors

    async def _findings(self, release: "Release", skills: set[str]) -> list[Finding]:
        from skillyard_server.evaluation.lint.linter import lint_pack  # Slow to import.

        if not skills:
            return []
        engine = self._engine.for_evaluation(release)
        return await lint_pack(engine, self._progress, skills)


def _fault(finding: Finding) -> tuple[str, ...]:
    """Whoever beats a card that never wins, its fault is the same."""
    return finding.skill, finding.rule, "" if finding.rule == "never-wins" else finding.problem


def _of_lint(errors: Iterable[Finding]) -> Iterator[pb.Regression]:
    for skill, group in groupby(errors, lambda error: error.skill):
        own = [error.problem for error in group]
        yield pb.Regression(
            kind=pb.REGRESSION_KIND_LINT, skill=skill, lost=len(own), total=len(own), detail=own[0]
        )
