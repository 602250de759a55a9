"""From a sentence's similarity to each text, a score for each skill, with no training step.

A centre only asks what is near. Ridge regression also learns what sets neighbouring skills apart,
and the discriminant learns which differences within one skill mean nothing. The head is their mean.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from skillyard_server.models.interface import Vectors
from skillyard_server.ranking.config import RankerConfig
from skillyard_server.ranking.recall.space import Point, Points

Matrix = NDArray[np.float64]

_RIDGE = 0.05
_SHRINKAGE = 0.2
# Solving is cubic in texts. Past this many, each sentence gets a small regression of its own.
MAX_SOLVED = 3000
_NEIGHBOURS = 256


class KernelRow:
    """The kernel between a sentence and each text. Its costly part is worked out when asked for."""

    def __init__(self, texts: Points, point: Point, config: RankerConfig) -> None:
        self._maxsims = texts.maxsim
        self.maxsim = config.maxsim * point.maxsim
        self.rest = _without_maxsim(texts, point, config)

    def of(self, texts: NDArray[np.bool_] | slice) -> Vectors:
        return np.asarray(self.rest[texts] + self._maxsims[texts] @ self.maxsim)

    def greatest(self, texts: NDArray[np.bool_]) -> float:
        return float(self.of(texts).max(initial=0))


class Head:
    def __init__(
        self, points: Points, targets: sparse.csr_array, config: RankerConfig, imbalance: float
    ) -> None:
        """`targets` is [outputs, texts], with a one for each text's output.

        The discriminant takes all outputs to be alike in breadth and traffic. Its half goes to the
        regression as far as there is a known `imbalance`, from 0 to 1.
        """
        self._points, self._config = points, config
        self._targets = sparse.csr_array(targets.T)
        self._weights = None
        if len(points) <= MAX_SOLVED:
            kernel = gram(points, config)
            weights, bias = _discriminant(kernel, targets)
            share = (1 - imbalance) / 2
            weights = share * weights + (1 - share) * _solve(
                kernel, _RIDGE, self._targets.toarray()
            )
            self._weights, self._bias = weights.astype(np.float32), share * bias
            # The kernel is linear in the MaxSim view, so a sentence need not meet every text's.
            self._by_maxsim = points.maxsim.T @ self._weights

    def scores(self, kernel: KernelRow) -> Vectors:
        """About 1 for an output whose text this is, and 0 far from them all."""
        if self._weights is not None:
            by_maxsim = kernel.maxsim @ self._by_maxsim
            return np.asarray(kernel.rest @ self._weights + by_maxsim + self._bias)
        values = kernel.of(slice(None))
        near = np.argpartition(-values, _NEIGHBOURS)[:_NEIGHBOURS]
        shares = _solve(gram(self._points.take(near), self._config), _RIDGE, values[near])
        return np.asarray(shares @ self._targets[near])


def gram(points: Points, config: RankerConfig) -> Matrix:
    """The kernel between each two texts."""
    values = _without_maxsim(points, points, config)
    values += config.maxsim * (points.maxsim @ points.maxsim.T)
    return values.astype(np.float64)


def _without_maxsim(rows: Points, columns: Points | Point, config: RankerConfig) -> Vectors:
    # The exponential favours the nearest sentences over many that are only on the same topic.
    values: Vectors = config.sentence * np.exp(2 * (rows.sentence @ columns.sentence.T - 1))
    shared = rows.keywords @ columns.keywords.T
    values += config.keywords * (shared.toarray() if isinstance(columns, Points) else shared)
    return values


def _discriminant(gram: Matrix, targets: sparse.csr_array) -> tuple[Matrix, Matrix]:
    """Weights and bias for the likeness to each output's centre, once the directions in which an
    output's own texts differ have been shrunk."""
    means = sparse.csr_array(targets / targets.sum(axis=1)[:, None])  # [outputs, texts]

    def within(rows: Matrix) -> Matrix:
        """Each text's row, less the mean row of its output."""
        return np.asarray(rows - targets.T @ (means @ rows))

    offset = gram.mean(0) - gram.mean()
    centred = gram - gram.mean(1, keepdims=True) - offset
    spread = within(within(centred).T)
    weights = means.T.toarray() - within(_solve(spread, _SHRINKAGE, within((means @ centred).T)))
    lengths = np.sqrt(((means @ centred) * weights.T).sum(1).clip(1e-9))
    weights /= lengths * lengths.mean()
    return weights - weights.mean(0), -offset @ weights


def _solve(gram: Matrix, ridge: float, right_side: NDArray[np.floating]) -> Matrix:
    factor = linalg.cho_factor(gram + ridge * np.eye(len(gram)))
    return np.asarray(linalg.cho_solve(factor, right_side))
