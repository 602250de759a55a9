"""The encoder's replay and stream, on Qwen3's architecture, with CUDA's part stood in for."""

import contextlib

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from loadtest.random_encoder import write_random_encoder
from skillyard_server.models import selfcheck
from skillyard_server.models.backbone import PlainBackbone
from skillyard_server.models.kernels.encoder_graphs import EncoderGraphs

SHAPES = [(1, 8), (4, 16)]


@pytest.fixture
def backbone(tmp_path):
    write_random_encoder(tmp_path, "tiny")
    return PlainBackbone(tmp_path, "cpu")


def test_a_replayed_encoder_equals_the_plain_one(backbone):
    replayed = []

    def record(forward):
        return lambda: replayed.append(forward())

    def run():
        batches = [[5], [2, 3, 9], [8], [17], [1] * 5, [4, 4]]  # 17 is too wide; five, too many.
        return [backbone([range(n, 2 * n) for n in lengths]) for lengths in batches]

    plain = run()
    failures = selfcheck.accelerate_encoder(backbone, record, SHAPES)
    assert failures == {"encoder replay": None}
    replayed.clear()
    for fast, expected in zip(run(), plain, strict=True):
        np.testing.assert_allclose(np.hstack(fast), np.hstack(expected), atol=1e-5)
    assert len(replayed) == 4


def test_a_recorded_pass_moves_no_value_to_or_from_the_host(backbone, monkeypatch):
    """CUDA refuses to record either."""
    calls = set()

    class Listing(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            calls.add(function.overloadpacket.__name__)
            return function(*args, **(kwargs or {}))

    def record(forward):
        with Listing():
            forward()
        return forward

    moves = {"_local_scalar_dense", "item", "is_nonzero", "nonzero", "lift_fresh"}
    EncoderGraphs(backbone.network, record, SHAPES)
    assert calls & moves  # transformers looks at the mask, unless it sees that CUDA is recording.
    calls.clear()
    monkeypatch.setattr(torch.cuda, "is_current_stream_capturing", lambda: True)
    EncoderGraphs(backbone.network, record, SHAPES)
    assert "embedding" in calls
    assert not calls & moves


def test_a_replay_with_wrong_inner_states_is_not_used(backbone, monkeypatch):
    forward = EncoderGraphs._forward

    def spoiled(graphs, shape):
        forward(graphs, shape)
        graphs._states(shape)[1] = 0

    monkeypatch.setattr(EncoderGraphs, "_forward", spoiled)
    failures = selfcheck.accelerate_encoder(backbone, lambda forward: forward, SHAPES)
    assert "its result is off" in failures["encoder replay"]
    assert not isinstance(backbone.network, EncoderGraphs)


def test_it_is_recorded_and_replayed_on_its_own_stream(backbone, monkeypatch):
    current, recorded, replayed = ["default"], [], []

    @contextlib.contextmanager
    def on(stream):
        current.append(stream)
        yield
        current.pop()

    class Graph:
        def replay(self):
            replayed.append(current[-1])

    def graph(_, pool, stream):
        recorded.append(stream)
        return on(stream)

    fakes = {"stream": on, "graph": graph, "CUDAGraph": Graph, "graph_pool_handle": object}
    for name, fake in fakes.items():
        monkeypatch.setattr(torch.cuda, name, fake)
    monkeypatch.setattr(selfcheck, "_compare", lambda *_: None)  # These graphs compute nothing.
    backbone.stream = "own"
    assert selfcheck.accelerate_encoder(backbone, shapes=SHAPES) == {"encoder replay": None}
    replayed.clear()
    backbone([[1, 2, 3]])
    assert (recorded, replayed) == (["own", "own"], ["own"])
