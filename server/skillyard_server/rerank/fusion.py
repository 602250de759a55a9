"""Joins the candidates' signals into one order."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, softmax

from skillyard_server.rerank.ranker import Signals

Weights = Mapping[str, float]

# Turns the encoder's signals, which share one scale, into log-odds.
ENCODER_WEIGHTS: Weights = {"head": 12.0, "trigger": 12.0, "exclusion": -12.0}
MODEL_SIGNALS = ("verdict", "likelihood")


@dataclass(frozen=True)
class Ranking:
    scores: dict[str, float]
    """Best first, and adding up to one."""
    evidence: Signals
    """The first candidate's signals, and its `lead` over the rest in log-odds."""

    @property
    def first(self) -> str:
        return next(iter(self.scores))


def fuse(signals: Mapping[str, Signals], weights: Weights) -> Ranking:
    skills = list(signals)
    logits = np.zeros(len(skills))
    for name, weight in weights.items():
        values = np.array([signals[skill][name] for skill in skills])
        # A model's signals have no fixed zero, so each counts against the candidates' mean.
        logits += weight * (values - values.mean() if name in MODEL_SIGNALS else values)
    order = np.argsort(-logits, kind="stable")
    # A rival at zero stands for the skills not recalled, and keeps a lone candidate's lead finite.
    lead = logits[order[0]] - logsumexp([0.0, *logits[order[1:]]])
    shares = softmax(logits)
    scores = {skills[at]: float(shares[at]) for at in order}
    return Ranking(scores, signals[skills[order[0]]] | {"lead": float(lead)})
