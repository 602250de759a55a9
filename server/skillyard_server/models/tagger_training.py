"""Fits one of the tagger's networks, as a conditional random field over spans."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from skillyard_server.models.tagger_network import (
    DILATIONS,
    END,
    IMPLIED_BIAS,
    IMPLIED_SCALE,
    INSIDE,
    START,
    WIDTH,
    Example,
    Floats,
    Weights,
)

_WORDS_A_BATCH = 200
_RATE, _DECAY, _WARM_UP, _MAX_NORM = 4e-3, 0.05, 20, 5.0
# The shares that are dropped: of hidden units, of features, and of whole words' states.
_DROP_HIDDEN, _DROP_FEATURES, _DROP_STATES = 0.3, 0.2, 0.1
_MARGIN = 1.0  # By which the true reading is to win, for each edge that a rival has wrong.
# The optimiser moves every weight alike, so these set how fast each kind learns.
_STATE_SCALE, _FEATURE_SCALE, _HEAD_SCALE = 0.3, 2.0, 0.3
_NEVER = -1e4
_MIN_VARIANTS = 300


@contextmanager
def _on_one_core() -> Iterator[None]:
    """The products are small. Threads that wait for each other on busy cores take seven times as
    long, and callers are being served meanwhile."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@_on_one_core()
def trained(
    start: Weights,
    batches: Iterator[list[Example]],
    steps: int,
    seed: int,
    each_step: Callable[[], None],
) -> dict[str, Floats]:
    scales = {"projection": _STATE_SCALE, "features": _FEATURE_SCALE, "labels": _HEAD_SCALE}
    weights = {n: torch.tensor(w / scales.get(n, 1), requires_grad=True) for n, w in start.items()}
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=_DECAY, fused=True)
    noise = torch.Generator().manual_seed(seed)

    def scaled() -> dict[str, Tensor]:
        return {name: weight * scales.get(name, 1) for name, weight in weights.items()}

    for step, batch in enumerate(islice(batches, steps)):
        rate = _RATE * min((step + 1) / _WARM_UP, 1) * (1 - step / steps)
        optimiser.param_groups[0]["lr"] = rate
        optimiser.zero_grad()
        _loss(scaled(), batch, noise).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), _MAX_NORM)
        optimiser.step()
        each_step()
    return {name: weight.detach().numpy() for name, weight in scaled().items()}


def batches_of(
    real: Sequence[Example], variants: Sequence[Example], seed: int
) -> Iterator[list[Example]]:
    """Without end, by length. A pass over the `real` rows takes as many of their variants."""
    rng = random.Random(seed)
    taken = min(len(variants), max(len(real), _MIN_VARIANTS))
    # A row with no span has no variants, and must not be drowned by those of the others.
    bare = [row for row in real if not row.truth[:, ~row.implied].any()]
    rows = [*real, *bare * round(taken / max(len(real) - len(bare), 1))]
    while True:
        examples = [*rows, *rng.sample(variants, taken)]
        batches: list[list[Example]] = [[]]
        for example in sorted(examples, key=lambda each: len(each.states) + 4 * rng.random()):
            if len(batches[-1]) * len(example.states) >= _WORDS_A_BATCH:
                batches.append([])
            batches[-1].append(example)
        yield from rng.sample(batches, len(batches))


def _loss(weights: dict[str, Tensor], batch: Sequence[Example], noise: torch.Generator) -> Tensor:
    labels, implied = _padded([e.labels for e in batch]), _padded([e.implied for e in batch])
    real = _padded([np.ones((len(e.states), 1), bool) for e in batch])
    truth = _padded([e.truth for e in batch]).float()
    states, features = _padded([e.states for e in batch]), _padded([e.features for e in batch])
    scores, whole = _label_scores(weights, states.float(), features, labels, real, noise)

    misses = functional.binary_cross_entropy_with_logits(
        whole, truth[:, 0, :, INSIDE], implied.float(), reduction="sum"
    )
    possible = (real & ((labels > 0) & ~implied)[:, None])[..., None]
    margins = _MARGIN * (1 - 2 * truth) * (torch.arange(3) != INSIDE)
    scores = (scores + margins).masked_fill(~possible, _NEVER)
    return (misses + _log_partition(scores).sum() - (scores * truth * possible).sum()) / len(batch)


def _label_scores(
    weights: dict[str, Tensor],
    states: Tensor,
    features: Tensor,
    labels: Tensor,
    real: Tensor,
    noise: torch.Generator,
) -> tuple[Tensor, Tensor]:
    """`tagger_network.label_scores`, for a padded batch and with dropout."""

    def kept(shape: Sequence[int], dropped: float) -> Tensor:
        return torch.rand(*shape, generator=noise) >= dropped

    def dropout(values: Tensor) -> Tensor:
        return values * (kept(values.shape, _DROP_HIDDEN) / (1 - _DROP_HIDDEN))

    features = features * kept(features.shape, _DROP_FEATURES)
    hidden = states @ weights["projection"] * kept(real.shape, _DROP_STATES) + weights["bias"]
    hidden = dropout(hidden + functional.embedding(features, weights["features"], 0).sum(2))
    layers = zip(DILATIONS, weights["convolutions"], weights["convolution_biases"], strict=True)
    for step, kernel, bias in layers:
        left, middle, right = ((hidden * real) @ kernel).split(WIDTH, 2)
        beside = functional.pad(left, (0, 0, step, 0))[:, :-step]
        beside = beside + functional.pad(right, (0, 0, 0, step))[:, step:]
        hidden = hidden + dropout((middle + beside + bias).relu())
    heads = functional.embedding(functional.pad(labels, (1, 0)), weights["labels"].flatten(1))
    heads = heads.view(len(labels), -1, WIDTH + 1).mT
    scores = (dropout(hidden) @ heads[:, :-1] + heads[:, -1:]).unflatten(2, (-1, 3))
    whole = (scores[:, :, 1:].sum(3) * IMPLIED_SCALE).masked_fill(~real, _NEVER).logsumexp(1)
    return scores[:, :, 1:] + scores[:, :, :1], whole + IMPLIED_BIAS


def _log_partition(scores: Tensor) -> Tensor:
    """Over every way to lay labelled spans on each sentence. A word outside them scores 0."""
    closed = torch.zeros(len(scores), 1)
    inside = torch.full_like(scores[:, 0, :, 0], _NEVER)
    parts = (scores[..., part].unbind(1) for part in (START, END, INSIDE))
    for start, end, cover in zip(*parts, strict=True):
        inside = torch.logaddexp(inside, closed + start) + cover
        closed = torch.cat([closed, inside + end], 1).logsumexp(1, keepdim=True)
    return closed


def _padded(arrays: Sequence[NDArray[np.generic]]) -> Tensor:
    padded = np.zeros((len(arrays), *np.max([a.shape for a in arrays], 0)), arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(padded)
