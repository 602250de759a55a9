import math

import numpy as np
import pytest
import torch

from skillyard_server.arguments.tagging.decoding import decode, span_scores
from skillyard_server.models import tagger_training
from skillyard_server.models.tagger_network import hidden_states, initial_weights, label_scores


def readings(words, labels, first=0):
    """Every way to lay labelled spans on the words."""
    if first == words:
        yield ()
        return
    yield from readings(words, labels, first + 1)
    for last in range(first, words):
        for label in range(labels):
            yield from (((first, last, label), *rest) for rest in readings(words, labels, last + 1))


@pytest.mark.parametrize("seed", range(30))
def test_decoding_and_training_agree_with_counting_every_reading(seed):
    rng = np.random.RandomState(seed)
    words, repeated = rng.randint(1, 6), list(rng.rand(2) < 0.5)
    scores = rng.randn(words, 2, 3).astype(np.float32) * 1.5 - 0.3
    spans = span_scores(scores)
    totals = {r: sum(spans[place] for place in r) for r in readings(words, 2)}
    log_sum = math.log(sum(map(math.exp, totals.values())))
    allowed = [
        r for r in totals if all(repeated[k] or sum(p[2] == k for p in r) < 2 for k in range(2))
    ]
    best, decoded = max(allowed, key=totals.get), decode(spans, repeated)
    assert tuple(decoded.places) == best
    assert decoded.log_chance == pytest.approx(totals[best] - log_sum)
    trained = tagger_training._log_partition(torch.from_numpy(scores)[None])
    assert float(trained) == pytest.approx(log_sum, abs=1e-4)


@pytest.mark.parametrize("words", [1, 3, 11])
def test_the_served_network_is_the_one_that_was_trained(monkeypatch, words):
    for name in ("_DROP_HIDDEN", "_DROP_FEATURES", "_DROP_STATES"):
        monkeypatch.setattr(tagger_training, name, 0)
    rng = np.random.RandomState(words)
    weights = initial_weights(8, 0)
    for name, rows in dict(features=5, labels=4, convolution_biases=3).items():
        weights[name] = rng.randn(rows, *weights[name].shape[1:]).astype(np.float32) / 4
    states, features = rng.randn(12, 8).astype(np.float32), rng.randint(0, 5, (12, 4))
    labels, real = np.array([3, 1]), (np.arange(12) < words)[:, None]
    batch = (torch.from_numpy(each)[None] for each in (states, features, labels, real))
    tensors = {name: torch.from_numpy(weight) for name, weight in weights.items()}
    spans, whole = tagger_training._label_scores(tensors, *batch, torch.Generator())
    twice = {name: np.stack([weight, weight]) for name, weight in weights.items()}
    between_others = ([each[-5:], each[:words], each[-2:]] for each in (states, features))
    served = label_scores(twice, hidden_states(twice, *between_others)[1], labels)
    np.testing.assert_allclose(served[0], spans[0, :words], atol=1e-4)
    np.testing.assert_allclose(served[1], whole[0], atol=1e-4)
