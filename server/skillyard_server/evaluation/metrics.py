"""How far a confidence can be trusted. `right` says, row by row, if the first candidate was."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

BINS = 10
ERROR_BUDGET = 0.05


@dataclass(frozen=True)
class Bin:
    """The rows with `low <= confidence < high`; the last bin holds 1 too."""

    low: float
    high: float
    count: int
    confidence: float
    """The mean. Like `accuracy`, it is 0 in an empty bin."""
    accuracy: float


def reliability(confidences: Sequence[float], right: Sequence[bool]) -> list[Bin]:
    members: list[list[tuple[float, bool]]] = [[] for _ in range(BINS)]
    for confidence, hit in zip(confidences, right, strict=True):
        members[min(int(confidence * BINS), BINS - 1)].append((confidence, hit))
    return [
        Bin(
            low=at / BINS,
            high=(at + 1) / BINS,
            count=len(rows),
            confidence=fmean(confidence for confidence, _ in rows) if rows else 0.0,
            accuracy=fmean(hit for _, hit in rows) if rows else 0.0,
        )
        for at, rows in enumerate(members)
    ]


def calibration_error(confidences: Sequence[float], right: Sequence[bool]) -> float:
    """The gap between confidence and accuracy, averaged over the bins by their size."""
    bins = reliability(confidences, right)
    gaps = sum(each.count * abs(each.confidence - each.accuracy) for each in bins)
    return gaps / max(len(confidences), 1)


def coverage(confidences: Sequence[float], right: Sequence[bool], in_scope: int) -> float:
    """The share of in-scope rows handled rightly at the lowest threshold that keeps the budget."""
    rows = sorted(zip(confidences, right, strict=True), reverse=True)
    handled = errors = 0
    for accepted, (confidence, hit) in enumerate(rows, 1):
        errors += not hit
        # No threshold falls between two rows of one confidence.
        separable = accepted == len(rows) or rows[accepted][0] < confidence
        if separable and errors <= ERROR_BUDGET * accepted:
            handled = accepted - errors
    return handled / in_scope if in_scope else 0.0


def reliability_table(bins: Sequence[Bin]) -> str:
    lines = [f"{'confidence':<10}{'rows':>7}{'mean':>7}{'right':>7}"]
    for each in bins:
        figures = (f"{v:.2f}" if each.count else "-" for v in (each.confidence, each.accuracy))
        columns = "".join(f"{cell:>7}" for cell in (each.count, *figures))
        bar = "#" * round(20 * each.accuracy)
        lines.append(f"{each.low:.1f} to {each.high:.1f}{columns}  {bar}".rstrip())
    return "\n".join(lines)
