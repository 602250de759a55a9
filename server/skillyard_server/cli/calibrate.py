"""`skillyard calibrate`"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from skillyard_server.app.source import Source
from skillyard_server.cli.command import MODELS, PACK, command
from skillyard_server.cli.terminal import status
from skillyard_server.evaluation.metrics import calibration_error, reliability, reliability_table
from skillyard_server.ranking.row_weight import weight_of_rows
from skillyard_server.release.calibration import Calibration

_ENOUGH_ROWS = 500


@command(*PACK, *MODELS)
async def calibrate(
    source: Source,
    file: Annotated[Path, Argument(help="Labelled rows, best taken from real traffic.")],
    budget: Annotated[
        float | None,
        Option("--error-budget", min=0, max=1, help="The share of calls that may be wrong."),
    ] = None,
    learn: Annotated[bool, Option("--learn", help="Let the rows improve the ranking too.")] = False,
) -> int:
    """Fit the confidence to labelled rows, and store it for `up` and `ask`."""
    source = replace(source, learn=file) if learn else replace(source, calibrate=file)
    async with source.engine(executing=False) as engine:
        release = engine.release
    from skillyard_server.ranking.calibration.bounds import CERTAINTY, choose_margin, error_bounds

    outcomes, bounds = release.outcomes, release.thresholds
    if len(outcomes) < _ENOUGH_ROWS:
        status.say(f"Warning: {len(outcomes)} rows are few. Aim for {_ENOUGH_ROWS} or more.")
    status.say(
        "The figures hold for traffic like these rows. "
        "Invented sentences are no stand-in for real traffic."
    )
    confidences, right = [o.confidence for o in outcomes], [o.right for o in outcomes]
    lines = [reliability_table(reliability(confidences, right))]
    lines += [f"Calibration error on rows held out: {calibration_error(confidences, right):.3f}"]

    execute, act, margin = bounds.execute, bounds.act, bounds.margin
    row_weight = weight_of_rows([row.skill for row in source.labels], len(release.pack.entries))
    if chosen := choose_margin(outcomes, margin, row_weight):
        margin = chosen.value
        lines += [
            f"Margin {margin:.2f}, from the ROC curve: it holds back {chosen.caught:.0%} of the "
            f"wrong first choices and {chosen.lost:.0%} of the right ones."
        ]
    print(*lines, sep="\n", flush=True)
    if budget is not None:
        tried = error_bounds(outcomes, margin)
        if (bound := next((b for b in tried if b.worst_error <= budget), None)) is None:
            least = min(b.worst_error for b in tried)
            status.say(
                f"skillyard: these rows cannot support an error budget of {budget:.1%}; the least "
                f"that they support with {CERTAINTY:.0%} confidence is {least:.1%}. Add rows, "
                "improve the cards or use --learn. Nothing was stored."
            )
            return 1
        act, execute = bound.value, max(execute, (1 + bound.value) / 2)
        print(
            f"Acting from confidence {act:g} takes {bound.acted} of {len(outcomes)} rows, "
            f"{bound.wrong} of them wrongly. With {CERTAINTY:.0%} confidence, the error among "
            f"calls stays under {bound.worst_error:.1%}. Writes run unasked from {execute:g}."
        )
    fitted = Calibration.of(release, source.labels, learned=bool(source.learn))
    fitted.but(execute=execute, act=act, margin=margin).save(source.stored_at)
    print(f"Stored in {source.stored_at}. `up` and `ask` use it from their next start.", flush=True)
    return 0
