"""Kernel ridge regression from texts to skills. It is closed-form, so there is no training step.

Where a centre only asks what is near, the regression also learns what sets neighbours apart.
"""

import numpy as np
from scipy import linalg, sparse

from skillyard_server.models.encoder import Vectors
from skillyard_server.recall.space import Points

_SHARES = {"sentence": 0.35, "sketch": 0.45, "keywords": 0.2}
_RIDGE = 0.05


class Head:
    def __init__(self, points: Points, targets: sparse.csr_array) -> None:
        """`targets` is [outputs, texts]."""
        self._points = points
        gram = _kernel(points, points).astype(np.float64) + _RIDGE * np.eye(len(points))
        solved = linalg.solve(gram, targets.T.toarray(), assume_a="pos")
        self._weights = solved.astype(np.float32)

    def scores(self, point: Points) -> Vectors:
        """For each output, about 1 where the point is one of its texts, and 0 far from them."""
        scores: Vectors = _kernel(self._points, point)[:, 0] @ self._weights
        return scores


def _kernel(rows: Points, columns: Points) -> Vectors:
    # The exponential favours the nearest sentences over many that are only on the same topic.
    kernel: Vectors = _SHARES["sentence"] * np.exp(2 * (rows.sentence @ columns.sentence.T - 1))
    kernel += _SHARES["sketch"] * (rows.sketch @ columns.sketch.T)
    kernel += _SHARES["keywords"] * (rows.keywords @ columns.keywords.T).toarray()
    return kernel
