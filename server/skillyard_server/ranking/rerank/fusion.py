"""Joins the candidates' signals into one order."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from statistics import fmean

from skillyard_server.models.interface import CardHandle, Reranker, Signals

Weights = Mapping[str, float]

# Turns the encoder's signals, which share one scale, into log-odds.
ENCODER_WEIGHTS: Weights = {"head": 12.0, "trigger": 12.0, "exclusion": -12.0}
MODEL_SIGNALS = ("verdict", "likelihood")
_FAR_BELOW = 0.4


@dataclass(frozen=True)
class Ranking:
    scores: dict[str, float]
    """Best first, and adding up to one."""
    evidence: Signals
    """The first candidate's signals, and its `lead` over the rest in log-odds, and two doubts."""

    @property
    def first(self) -> str:
        return next(iter(self.scores))


async def add_model_signals(
    signals: Mapping[str, Signals],
    reranker: Reranker,
    text: str,
    cards: Mapping[str, CardHandle],
    timeout: float | None = None,
) -> int:
    """Adds the reranker's signals to each candidate's. Returns the requests in its batch."""
    scores, batch_size = await reranker.score(text, [cards[skill] for skill in signals], timeout)
    for known, more in zip(signals.values(), scores, strict=True):
        known.update(more)
    return batch_size


def fuse(signals: Mapping[str, Signals], weights: Weights) -> Ranking:
    logits = dict.fromkeys(signals, 0.0)
    for name, weight in weights.items():
        # A model's signals have no fixed zero, so each counts against the candidates' mean.
        zero = fmean(own[name] for own in signals.values()) if name in MODEL_SIGNALS else 0.0
        for skill, own in signals.items():
            logits[skill] += weight * (own[name] - zero)
    first, *rest = order = sorted(logits, key=lambda skill: -logits[skill])
    # A rival at zero stands for the skills not recalled, and keeps a lone candidate's lead finite.
    lead = logits[first] - _log_sum([0.0, *(logits[skill] for skill in rest)])
    total = _log_sum(logits.values())
    scores = {skill: math.exp(logits[skill] - total) for skill in order}
    own = signals[first]
    fit = own["head"] + own["trigger"] - own["exclusion"]
    # A sentence that is like no card still has a nearest one, often with a wide lead.
    doubts = {"far": max(_FAR_BELOW - fit, 0.0), "stray": max(own["no_skill"] - fit, 0.0)}
    return Ranking(scores, own | {"lead": lead} | doubts)


def _log_sum(logits: Collection[float]) -> float:
    top = max(logits)
    return top + math.log(sum(math.exp(logit - top) for logit in logits))
