"""From a score for every span and label, the best reading and how likely it is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from skillyard_server.models.tagger_network import END, INSIDE, START, Floats

NEVER = -1e4
_CANDIDATES, _BEAM = 48, 32
_SLIGHT = 1e-3

# A span's first and last word, and its label.
Place = tuple[int, int, int]


@dataclass(frozen=True)
class Decoded:
    places: Sequence[Place]
    log_chance: float
    doubts: NDArray[np.float64]
    """For each label, about the probability that its spans are not just these."""


def span_scores(scores: Floats) -> NDArray[np.float64]:
    """[first word, last word, labels], from [words, labels, 3]."""
    covered = scores[..., INSIDE].cumsum(0, dtype=np.float64)
    opening = scores[..., START] + scores[..., INSIDE] - covered
    spans: NDArray[np.float64] = opening[:, None] + (scores[..., END] + covered)[None]
    spans[np.tri(len(spans), k=-1, dtype=bool)] = NEVER
    return spans


def decode(spans: NDArray[np.float64], repeated: Sequence[bool]) -> Decoded:
    """A label that is not `repeated` gets one span at most. Readings that give it two still count
    against the best one, so a second value that was said makes a doubt."""
    any_label = np.logaddexp.reduce(spans, 2, initial=NEVER)
    before, after = _sums(any_label), _sums(any_label[::-1, ::-1].T)[::-1]
    chances = np.exp(spans + (before[:-1, None] + after[None, 1:] - before[-1])[..., None])
    likely = np.argwhere((chances > _SLIGHT) & (spans > 0))
    likely = likely[np.argsort(-chances[tuple(likely.T)], kind="stable")[:_CANDIDATES]]
    beam: list[tuple[float, tuple[Place, ...]]] = [(0.0, ())]
    for first, last, label in likely.tolist():
        score = float(spans[first, last, label])
        beam += [
            (total + score, (*places, (first, last, label)))
            for total, places in beam
            if all(
                (end < first or last < start) and (repeated[label] or own != label)
                for start, end, own in places
            )
        ]
        beam = sorted(beam, reverse=True)[:_BEAM]
    total, places = beam[0]
    doubts = chances.sum((0, 1))
    for place in places:
        doubts[place[2]] += 1 - 2 * chances[place]
    return Decoded(sorted(places), total - float(before[-1]), doubts.clip(0))


def _sums(spans: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each count of words from the start, the log of the sum over all their readings."""
    sums = np.zeros(len(spans) + 1)
    for last, ending in enumerate(spans.T):
        sums[last + 1] = np.logaddexp.reduce((sums[:-1] + ending)[: last + 1], initial=sums[last])
    return sums
