"""Fits a logistic model that is pulled towards a prior."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

Vector = NDArray[np.float64]


def fit_logistic(
    inputs: NDArray[np.float64],
    right: Sequence[bool],
    prior: Vector,
    *,
    stiffness: Vector | float = 1.0,
    trust: float = 1.0,
    offset: Vector | float = 0.0,
    bounds: Sequence[tuple[float | None, float | None]] | None = None,
) -> Vector:
    """The weights of `offset + inputs @ weights`. `trust` weighs the rows against the prior."""
    from scipy.optimize import minimize  # Slow to import, and most commands fit nothing.

    truth = np.array(right, dtype=float)

    def loss(weights: Vector) -> tuple[float, Vector]:
        logits, pull = offset + inputs @ weights, stiffness * (weights - prior)
        misfit = trust * (np.logaddexp(0, logits) - truth * logits).sum()
        slope = trust * inputs.T @ (expit(logits) - truth)
        return misfit + pull @ (weights - prior) / 2, slope + pull

    fitted: Vector = minimize(loss, prior, jac=True, bounds=bounds).x
    return fitted
