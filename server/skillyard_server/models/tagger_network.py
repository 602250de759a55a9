"""The tagger's network in numpy, dilated convolutions over a sentence's words, and its input."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]
# By name. Several networks that are served together have one more axis in front.
Weights = Mapping[str, Floats]

WIDTH = 96
DILATIONS = (1, 2, 4)
# What is scored for each word and label: that a value starts there, ends there, or covers it.
START, END, INSIDE = range(3)
# An implied value is learned from one figure a sentence, so it is given longer strides.
IMPLIED_SCALE, IMPLIED_BIAS = 1.5, -4.0


@dataclass(frozen=True)
class Example:
    states: NDArray[np.float16]
    features: Indices
    """Both have a row for each word. Feature 0 stands for an unknown one."""
    labels: Indices
    """Those that the sentence may have."""
    implied: NDArray[np.bool_]
    """Which of them are for the sentence as a whole, and not for a span."""
    truth: NDArray[np.bool_]
    """[words, labels, 3]. An implied label that holds is true everywhere."""


def initial_weights(states: int, seed: int) -> dict[str, Floats]:
    """A network that has no features or labels yet."""
    rng = np.random.RandomState(seed)
    shapes = {
        "projection": ((states, WIDTH), states**-0.5),
        "convolutions": ((len(DILATIONS), WIDTH, 3 * WIDTH), (3 * WIDTH) ** -0.5),
        "bias": ((WIDTH,), 0),
        "convolution_biases": ((len(DILATIONS), WIDTH), 0),
        "features": ((1, WIDTH), 0),
        "labels": ((1, 3, WIDTH + 1), 0),
    }
    return {n: rng.uniform(-r, r, shape).astype(np.float32) for n, (shape, r) in shapes.items()}


def hidden_states(
    networks: Weights, states: Sequence[Floats], features: Sequence[Indices]
) -> list[Floats]:
    """[networks, words, WIDTH] for each sentence. Its `states` and `features` have a row a word."""
    lengths = [len(own) for own in states]
    sentence = np.repeat(np.arange(len(lengths)), lengths)[:, None]
    hidden = np.concatenate(states) @ networks["projection"]
    hidden += networks["features"][:, np.concatenate(features)].sum(2) + networks["bias"][:, None]
    for layer, step in enumerate(DILATIONS):
        taps = hidden @ networks["convolutions"][:, layer]
        mixed = taps[..., WIDTH : 2 * WIDTH] + networks["convolution_biases"][:, layer, None]
        within = sentence[step:] == sentence[:-step]
        mixed[:, step:] += taps[:, :-step, :WIDTH] * within
        mixed[:, :-step] += taps[:, step:, 2 * WIDTH :] * within
        hidden += np.maximum(mixed, 0)
    return np.split(hidden, np.cumsum(lengths)[:-1], axis=1)


def label_scores(networks: Weights, hidden: Floats, labels: Indices) -> tuple[Floats, Floats]:
    """The networks' mean: [words, labels, 3] for spans, and [labels] for the whole sentence."""
    heads = networks["labels"][:, [0, *labels]].reshape(len(hidden), -1, WIDTH + 1).swapaxes(1, 2)
    scores = (hidden @ heads[:, :-1] + heads[:, -1:]).reshape(*hidden.shape[:2], -1, 3)
    # Each network may find an implied value at another word, so each is pooled by itself.
    whole = np.logaddexp.reduce(scores[:, :, 1:].sum(3) * IMPLIED_SCALE, 1) + IMPLIED_BIAS
    # Label 0 counts for every span: what it learns of a value's edges holds for all arguments.
    return (scores[:, :, 1:] + scores[:, :, :1]).mean(0), whole.mean(0)
