"""Scores a router's answers. Skillyard and the baseline go through the same function."""

from collections.abc import Sequence
from dataclasses import dataclass

from skillyard_server.evaluation.metrics import calibration_error, coverage
from skillyard_server.labels import Label


@dataclass(frozen=True)
class Figures:
    top1: float
    """Percent of the in-scope rows."""
    coverage: float
    """Percent of the in-scope rows that are handled at 5% error."""
    calibration_error: float


def figures_of(
    rows: Sequence[Label],
    firsts: Sequence[str | None],
    probabilities: Sequence[float],
    scores: Sequence[float],
) -> Figures:
    """`scores` are what a threshold cuts, and need not lie between 0 and 1."""
    pairs = zip(rows, firsts, strict=True)
    right = [row.skill is not None and first == row.skill for row, first in pairs]
    in_scope = sum(row.skill is not None for row in rows)
    return Figures(
        top1=100 * sum(right) / in_scope,
        coverage=100 * coverage(scores, right, in_scope),
        calibration_error=calibration_error(probabilities, right),
    )
