"""Starts the engines that `eval` and `regress` measure, and runs the cases on them."""

import contextlib
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from skillyard import AsyncClient, InvalidRequestError
from skillyard_protos.v1.comparison_pb2 import Comparison
from skillyard_server.app.context import Context
from skillyard_server.app.engine import ModelLoader, start_engine, with_scratch_executor
from skillyard_server.evaluation.cases import Case, card_tests, gate_cases, stated_examples
from skillyard_server.evaluation.eval.dialogues import play
from skillyard_server.evaluation.eval.report import Report, report_of
from skillyard_server.evaluation.eval.scripts import script_of
from skillyard_server.evaluation.outcome import Outcome
from skillyard_server.evaluation.regress.breaking_changes import breaking_changes
from skillyard_server.evaluation.regress.comparison import compare
from skillyard_server.evaluation.regress.gate import Gate
from skillyard_server.evaluation.retries import ROW_TIMEOUT, rows_at_once
from skillyard_server.evaluation.runner import Target, run_cases, run_on_releases
from skillyard_server.labels import read_labels
from skillyard_server.labels.entities import labelled_by_id
from skillyard_server.models.hub import ModelError
from skillyard_server.observability.progress import Progress
from skillyard_server.release.calibration import Calibration
from skillyard_server.release.fitted import Fitted
from skillyard_server.settings import Settings
from skillyard_skills.pack import Pack, load_pack

if TYPE_CHECKING:
    from skillyard_server.routing.engine import Engine

_MISSED = 0.1  # Of the cases. With more, it is not the language model that was measured.


async def evaluate_routing(context: Context, file: Path | None, roles: Sequence[str]) -> Report:
    """On the rows of `file`, or else on the cards' tests and the pack's dialogues."""
    # Without a server the rows are read first, so that a slip costs no start-up.
    cases = [] if context.target and file else _local_cases(context, file)
    script = None if file else script_of(context.pack)
    async with context.backend(executing=False) as backend:
        engine = cast("Engine", backend)  # With no file, there is no target.
        routing = backend if file or roles else engine.for_evaluation(engine.release)
        client = AsyncClient(routing, timeout=ROW_TIMEOUT, roles=roles, trace=False)
        skills = await client.skills()
        if file and not cases:
            cases = list(map(Case.of, read_labels(file, skills, sys.maxsize)))
        at_once = rows_at_once(context.settings)
        (outcomes,) = await run_cases([Target(client)], cases, context.progress, at_once)
        seen = [text for skill in skills for text in skill.card.examples]
        report = report_of(outcomes, [*seen, *(label.text for label in context.labels)])
        if not script:
            return report
        async with with_scratch_executor(engine) as (playing, state):
            played = await play(script, playing, state, roles, context.progress)
    return replace(report, dialogues=played)


def _local_cases(context: Context, file: Path | None) -> list[Case]:
    if file:
        rows = read_labels(file, context.pack.skills, context.settings.max_text_length)
        return [Case.of(labelled_by_id(row, context.pack)) for row in rows]
    if context.target:
        raise InvalidRequestError(
            "a server does not share its test sentences; give a labelled FILE"
        )
    if cases := [*card_tests(context.pack), *stated_examples(context.pack)]:
        return cases
    raise InvalidRequestError(f"{context.pack.path} has no test sentences; give a labelled FILE")


async def compare_draft(
    context: Context, draft: Path | None, file: Path | None, models: Mapping[str, str]
) -> Comparison:
    """With the pack's folder, whatever is stored. `models` are the settings that would change."""
    old, settings, progress = context.folder, context.settings, context.progress
    new = load_pack(draft) if draft else old
    rows = read_labels(file, [*old.skills, *new.skills], settings.max_text_length) if file else []
    rows = [labelled_by_id(row, new) for row in rows]
    if models:
        cases, changed = gate_cases(old, new, rows), settings.model_copy(update=models)
        async with contextlib.aclosing(ModelLoader()) as loader:
            before = await outcomes_with_models(old, settings, cases, progress, loader)
            after = await outcomes_with_models(new, changed, cases, progress, loader)
        comparison = compare(before, after, old, new)
        comparison.regressions.extend(breaking_changes(old, new))
        return comparison
    async with start_engine(old, settings, progress=progress) as engine:
        served = engine.release  # Publishing keeps its fit too.
        built = await engine.builder(new, None, progress).build(fitted=served.fitted)
        return (await Gate(engine, progress).judge(served, built, rows)).comparison


async def outcomes_with_models(
    pack: Pack,
    settings: Settings,
    cases: Sequence[Case],
    progress: Progress,
    loader: ModelLoader,
    stored: Calibration | None = None,
    fitted: Fitted | None = None,
) -> list[Outcome]:
    if not cases:
        return []
    async with start_engine(
        pack, settings, stored=stored, fitted=fitted, progress=progress, loader=loader
    ) as engine:
        (outcomes,) = await run_on_releases(engine, [engine.release], cases, progress)
        if engine.release.fitted.without_model or engine.evaluation_misses > _MISSED * len(cases):
            raise ModelError(f"model {settings.model}: it does not answer, and cannot be compared")
        return outcomes
