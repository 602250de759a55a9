"""Weighs each signal by how well it ranks sentences whose skill is known."""

from collections.abc import Mapping, Sequence

import numpy as np
import scipy
from numpy.typing import NDArray

from skillyard_server.models.interface import Signals
from skillyard_server.ranking.rerank.fusion import ENCODER_WEIGHTS, MODEL_SIGNALS, Weights

# The right skill, and the signals of candidates that include it.
Trial = tuple[str, Mapping[str, Signals]]

MIN_TRIALS = 5
# Added to every loss, so that a few trials without a miss do not make a signal all-powerful.
_SMOOTHING = 2.0
_MAX_SHARPNESS = 6.0
# Near the best for SmolLM3-3B on the doubtful tuning rows of two open sets; see docs/models.md.
_USUAL_ENCODER_SHARE, _USUAL = 0.7, {"verdict": 0.3, "likelihood": 3.0}
_USUALLY_RIGHT = 0.75


def fit_weights(trials: Sequence[Trial]) -> Weights:
    """Each signal is judged alone, and gets a share by how far its loss is below that of chance.

    A joint fit would give a good model nothing whenever the encoder gets every trial right.
    """
    trials = [trial for trial in trials if len(trial[1]) > 1]
    if len(trials) < MIN_TRIALS:
        return ENCODER_WEIGHTS
    given = [name for name in MODEL_SIGNALS if name in trials[0][1][trials[0][0]]]
    voters = [ENCODER_WEIGHTS, *({name: _best_scale(trials, name)} for name in given)]
    chance, *losses = (_loss(trials, weights) + _SMOOTHING for weights in [{}, *voters])
    merits = np.array([max(chance / loss - 1, 0.0) ** 2 for loss in losses])
    if not merits.any():
        return ENCODER_WEIGHTS
    return {
        name: float(weight * share)
        for weights, share in zip(voters, merits / merits.sum(), strict=True)
        for name, weight in weights.items()
    }


def usual_weights(trials: Sequence[Trial]) -> Weights:
    """For trials that are too easy to weigh by. They only show that the model reads the cards."""
    if len(trials) < MIN_TRIALS:
        return ENCODER_WEIGHTS
    own = {name: weight for name, weight in _USUAL.items() if name in trials[0][1][trials[0][0]]}
    scored = ((_logits(signals, own), list(signals).index(right)) for right, signals in trials)
    if np.mean([(logits >= logits[at]).sum() == 1 for logits, at in scored]) < _USUALLY_RIGHT:
        return ENCODER_WEIGHTS
    return {name: _USUAL_ENCODER_SHARE * weight for name, weight in ENCODER_WEIGHTS.items()} | own


def _best_scale(trials: Sequence[Trial], name: str) -> float:
    """What turns the signal into log-odds. Never negative: a signal that misleads is dropped."""
    spread = float(np.mean([_logits(signals, {name: 1.0}).std() for _, signals in trials]))
    if not spread > 0:
        return 0.0
    bounds = (0.0, _MAX_SHARPNESS / spread)
    return float(
        scipy.optimize.minimize_scalar(lambda scale: _loss(trials, {name: scale}), bounds=bounds).x
    )


def _loss(trials: Sequence[Trial], weights: Weights) -> float:
    return -sum(
        float(scipy.special.log_softmax(_logits(signals, weights))[list(signals).index(right)])
        for right, signals in trials
    )


def _logits(signals: Mapping[str, Signals], weights: Weights) -> NDArray[np.float64]:
    rows = [
        sum(each[name] * weight for name, weight in weights.items()) for each in signals.values()
    ]
    return np.array(rows, dtype=np.float64)
