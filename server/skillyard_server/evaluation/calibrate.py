"""`skillyard calibrate`: chooses the gate's bounds for a release that has been fitted to rows."""

from collections.abc import Sequence
from dataclasses import dataclass

from skillyard_server.labels import Label
from skillyard_server.ranking.calibration.bounds import Bound, Margin, choose_margin, error_bounds
from skillyard_server.ranking.row_weight import weight_of_rows
from skillyard_server.release.calibration import Calibration
from skillyard_server.release.release import Release


@dataclass(frozen=True)
class ChosenBounds:
    calibration: Calibration
    margin: Margin | None
    bound: Bound | None = None
    """The lowest that keeps the budget, or else the one with the least error."""
    keeps_budget: bool = True


def choose_bounds(
    release: Release, rows: Sequence[Label], budget: float | None, *, learned: bool
) -> ChosenBounds:
    calibration = Calibration.of(release, rows, learned=learned)
    row_weight = weight_of_rows([row.skill for row in rows], len(release.pack.routed))
    if margin := choose_margin(release.outcomes, calibration.margin, row_weight):
        calibration = calibration.updated(margin=margin.value)
    if budget is None:
        return ChosenBounds(calibration, margin)
    tried = error_bounds(release.outcomes, calibration.margin)
    if not (bound := next((each for each in tried if each.worst_error <= budget), None)):
        best = min(tried, key=lambda each: each.worst_error)
        return ChosenBounds(calibration, margin, best, keeps_budget=False)
    execute = max(calibration.execute, (1 + bound.value) / 2)
    return ChosenBounds(calibration.updated(act=bound.value, execute=execute), margin, bound)
