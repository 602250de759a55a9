"""Logistic regression with a Gaussian prior, for the ranking's confidence and the tagger's."""

from collections.abc import Sequence

import numpy as np
import scipy
from numpy.typing import NDArray

Array = NDArray[np.float64]


def fit_logistic(
    inputs: Array,
    right: Sequence[bool],
    prior: Array,
    *,
    precision: Array | float = 1.0,
    offset: Array | float = 0.0,
    row_weight: float = 1.0,
    bounds: Sequence[tuple[float | None, float | None]] | None = None,
) -> Array:
    """The weights for which `offset + inputs @ weights` is the log-odds of being `right`."""
    truth = np.array(right, dtype=float)

    def loss(weights: Array) -> tuple[float, Array]:
        logits, pull = offset + inputs @ weights, precision * (weights - prior)
        misfit = row_weight * (np.logaddexp(0, logits) - truth * logits).sum()
        slope = row_weight * inputs.T @ (scipy.special.expit(logits) - truth) + pull
        return misfit + pull @ (weights - prior) / 2, slope

    fitted: Array = scipy.optimize.minimize(loss, prior, jac=True, bounds=bounds).x
    return fitted
