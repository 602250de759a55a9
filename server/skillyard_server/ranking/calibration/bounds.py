"""Chooses the gate's bounds from how labelled rows fared."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from skillyard_server.ranking.calibration.fit import Outcome

CERTAINTY = 0.95
# Fixed before any row is seen, so that the risk can be shared among them.
_BOUNDS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.93, 0.95, 0.97, 0.99)


@dataclass(frozen=True)
class Margin:
    value: float
    caught: float
    """The share of wrong first choices that it turns into questions."""
    lost: float
    """The share of right ones that it does."""


@dataclass(frozen=True)
class Bound:
    value: float
    acted: int
    wrong: int
    worst_error: float
    """The true error among calls from this confidence up is below this, with `CERTAINTY`."""


def choose_margin(outcomes: Sequence[Outcome], default: float, row_weight: float) -> Margin | None:
    """From the default towards the point of the ROC curve furthest above chance, as far as
    `row_weight` goes. None without both hits and misses."""
    right, wrong = (
        np.sort([o.gap for o in outcomes if o.in_scope and o.right == hit]) for hit in (True, False)
    )
    if not len(right) or not len(wrong):
        return None
    margins = np.arange(100) / 100
    caught, lost = (np.searchsorted(gaps, margins, "right") / len(gaps) for gaps in (wrong, right))
    best = min(
        round(row_weight * int(np.argmax(caught - lost)) + (1 - row_weight) * 100 * default), 99
    )
    return Margin(float(margins[best]), float(caught[best]), float(lost[best]))


def error_bounds(outcomes: Sequence[Outcome], margin: float) -> list[Bound]:
    """Clopper-Pearson limits that hold for all the bounds at once, lowest bound first."""
    level = 1 - (1 - CERTAINTY) / len(_BOUNDS)
    bounds = []
    for value in _BOUNDS:
        acted = [o.right for o in outcomes if o.confidence >= value and o.gap > margin]
        hits, wrong = acted.count(True), acted.count(False)
        worst = float(scipy.special.betaincinv(wrong + 1, hits, level)) if hits else 1.0
        bounds.append(Bound(value, len(acted), wrong, worst))
    return bounds
