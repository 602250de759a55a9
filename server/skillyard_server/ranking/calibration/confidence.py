"""The probability that the first candidate is right: a logistic model over its evidence."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from skillyard_server.models.interface import Signals
from skillyard_server.models.logistic import fit_logistic


@dataclass(frozen=True)
class Confidence:
    bias: float
    weights: Mapping[str, float]

    def __call__(self, evidence: Signals) -> float:
        odds = self.bias + sum(weight * evidence[name] for name, weight in self.weights.items())
        return (1 + math.tanh(odds / 2)) / 2

    def refit(
        self, evidence: Sequence[Signals], right: Sequence[bool], row_weight: float
    ) -> "Confidence":
        """The lower `row_weight` is, the harder the fit is pulled back to this one."""
        names = list(evidence[0])
        rows = np.array([[each[name] for name in names] for each in evidence])
        mean, spread = rows.mean(0), rows.std(0) + 0.05
        inputs = np.column_stack([np.ones(len(rows)), (rows - mean) / spread])
        before = self.bias + rows @ [self.weights.get(name, 0.0) for name in names]
        unchanged = np.zeros(inputs.shape[1])
        change = fit_logistic(inputs, right, unchanged, offset=before, row_weight=row_weight)
        slopes = change[1:] / spread
        weights = {
            n: self.weights.get(n, 0.0) + float(s) for n, s in zip(names, slopes, strict=True)
        }
        return Confidence(self.bias + float(change[0] - slopes @ mean), weights)


# Fitted once to the calibration rows of five public sets; see docs/routing.md.
DEFAULT_CONFIDENCE = Confidence(0.03, {"lead": 0.61, "far": -5.34, "stray": -2.79})
