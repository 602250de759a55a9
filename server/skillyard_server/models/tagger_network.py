"""The tagger's network, as it is served: dilated convolutions over a sentence's words."""

from collections.abc import Mapping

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


def label_scores(
    networks: Weights, states: Floats, features: Indices, labels: Indices
) -> tuple[Floats, Floats]:
    """The networks' mean: [words, labels, 3] for spans, and [labels] for the sentence as a whole.

    `states` and `features` have a row for each word.
    """
    hidden = states @ networks["projection"] + networks["features"][:, features].sum(2)
    hidden += networks["bias"][:, None]
    for layer, step in enumerate(DILATIONS):
        taps = hidden @ networks["convolutions"][:, layer]
        mixed = taps[..., WIDTH : 2 * WIDTH] + networks["convolution_biases"][:, layer, None]
        mixed[:, step:] += taps[:, :-step, :WIDTH]
        mixed[:, :-step] += taps[:, step:, 2 * WIDTH :]
        hidden += np.maximum(mixed, 0)
    heads = networks["labels"][:, [0, *labels]].reshape(len(hidden), -1, WIDTH + 1).swapaxes(1, 2)
    scores = (hidden @ heads[:, :-1] + heads[:, -1:]).reshape(*hidden.shape[:2], -1, 3)
    # Each network may find an implied value at another word, so each is pooled by itself.
    whole = np.logaddexp.reduce(scores[:, :, 1:].sum(3) * IMPLIED_SCALE, 1) + IMPLIED_BIAS
    # Label 0 counts for every span: what it learns of a value's edges holds for all arguments.
    return (scores[:, :, 1:] + scores[:, :, :1]).mean(0), whole.mean(0)
