"""Compares a draft, or other models, with a pack, where no server runs."""

from collections.abc import Mapping, Sequence

from skillyard_protos.v1.comparison_pb2 import Comparison
from skillyard_server.app.engine import free_models, start_engine
from skillyard_server.evaluation.cases import Case
from skillyard_server.evaluation.regress.breaking_changes import lost_identities
from skillyard_server.evaluation.regress.comparison import compare
from skillyard_server.evaluation.regress.gate import Gate
from skillyard_server.evaluation.runner import Take, gate_cases, rehearse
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
        before = await takes_with(old, settings, None, cases, progress)
        after = await takes_with(new, settings.model_copy(update=models), None, cases, progress)
        comparison = compare(before, after)
        comparison.regressions.extend(lost_identities(old, new))
        return comparison
    async with start_engine(old, settings, executing=False, progress=progress) as engine:
        served = engine.release  # Publishing keeps its fit too.
        draft = await engine.builder(new, None, progress).build(fitted=served.fitted)
        return (await Gate(engine, settings, progress).judge(served, draft, rows)).comparison


async def takes_with(
    pack: Pack,
    settings: Settings,
    stored: Calibration | None,
    cases: Sequence[Case],
    progress: Progress,
    fitted: Fitted | None = None,
) -> list[Take]:
    """Loads the models of `settings` for the purpose, and frees their memory again."""
    if not cases:
        return []
    async with start_engine(
        pack, settings, executing=False, stored=stored, fitted=fitted, progress=progress
    ) as engine:
        (takes,) = await rehearse(engine, [engine.release], cases, progress)
    del engine
    await free_models()
    return takes
