"""Fits a confidence to ranked rows, and says how each row fares under a fit that lacked it."""

from collections.abc import Sequence
from dataclasses import dataclass

from skillyard_server.ranking.calibration.confidence import DEFAULT_CONFIDENCE, Confidence
from skillyard_server.ranking.rerank.fusion import Ranking

_FOLDS = 5
_PRESUMED_RIGHT = 20


@dataclass(frozen=True)
class Outcome:
    confidence: float
    gap: float
    """Between the two best scores."""
    right: bool
    in_scope: bool


def fit(rows: Sequence[tuple[Ranking, str | None]], row_weight: float) -> Confidence:
    """Each row is a ranking and the skill that should be first."""
    if not (rows and row_weight):
        return DEFAULT_CONFIDENCE
    evidence = [ranking.evidence for ranking, _ in rows]
    return DEFAULT_CONFIDENCE.refit(
        evidence, [ranking.first == skill for ranking, skill in rows], row_weight
    )


def held_out(rows: Sequence[tuple[Ranking, str | None]], row_weight: float) -> list[Outcome]:
    fits = [
        fit([r for at, r in enumerate(rows) if at % _FOLDS != fold], row_weight)
        for fold in range(_FOLDS)
    ]
    outcomes = []
    for at, (ranking, skill) in enumerate(rows):
        first, second, *_ = *ranking.scores.values(), 0.0
        confidence = fits[at % _FOLDS](ranking.evidence)
        outcomes.append(Outcome(confidence, first - second, ranking.first == skill, bool(skill)))
    return outcomes


def wrong_share(outcomes: Sequence[Outcome], bound: float) -> float:
    """Of the first choices from this confidence up. A handful of rows moves it little."""
    acted = [outcome.right for outcome in outcomes if outcome.confidence >= bound]
    return round(acted.count(False) / (len(acted) + _PRESUMED_RIGHT), 4)
