"""Compares a draft, or other models, with a pack, where no server runs."""

from collections.abc import Mapping, Sequence

from skillyard_protos.v1.comparison_pb2 import Comparison
from skillyard_server.app.engine import free_models, start_engine
from skillyard_server.evaluation.cases import Case, gate_cases
from skillyard_server.evaluation.outcome import Outcome
from skillyard_server.evaluation.regress.breaking_changes import breaking_changes
from skillyard_server.evaluation.regress.comparison import compare
from skillyard_server.evaluation.regress.gate import Gate
from skillyard_server.evaluation.runner import run_on_releases
from skillyard_server.labels import Label
from skillyard_server.observability.progress import Progress
from skillyard_server.release.calibration import Calibration
from skillyard_server.release.fitted import Fitted
from skillyard_server.settings import Settings
from skillyard_skills.pack import Pack


async def compare_draft(
    old: Pack,
    new: Pack,
    rows: Sequence[Label],
    settings: Settings,
    models: Mapping[str, str],
    progress: Progress,
) -> Comparison:
    """`models` are the settings that the draft changes."""
    if models:
        cases = gate_cases(old, new, rows)
        before = await outcomes_with_models(old, settings, None, cases, progress)
        after = await outcomes_with_models(
            new, settings.model_copy(update=models), None, cases, progress
        )
        comparison = compare(before, after, old, new)
        comparison.regressions.extend(breaking_changes(old, new))
        return comparison
    async with start_engine(old, settings, executing=False, progress=progress) as engine:
        served = engine.release  # Publishing keeps its fit too.
        draft = await engine.builder(new, None, progress).build(fitted=served.fitted)
        return (await Gate(engine, settings, progress).judge(served, draft, rows)).comparison


async def outcomes_with_models(
    pack: Pack,
    settings: Settings,
    stored: Calibration | None,
    cases: Sequence[Case],
    progress: Progress,
    fitted: Fitted | None = None,
) -> list[Outcome]:
    """Loads the models of `settings` for the purpose, and frees their memory again."""
    if not cases:
        return []
    async with start_engine(
        pack, settings, executing=False, stored=stored, fitted=fitted, progress=progress
    ) as engine:
        (outcomes,) = await run_on_releases(engine, [engine.release], cases, progress)
    del engine
    await free_models()
    return outcomes
