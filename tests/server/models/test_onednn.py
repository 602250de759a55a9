import os
import subprocess
import sys

import pytest
import torch

from skillyard_server.models import onednn
from skillyard_server.models.attention import Segment
from skillyard_server.models.resident import load_model
from skillyard_server.settings import Settings
from tests.checkpoints import ROOT, write_tiny_model

pytestmark = pytest.mark.skipif(not onednn.is_suited(), reason="needs oneDNN on x86")

GROWTH_OVER_MANY_SIZES = """
import sys, psutil, torch
from skillyard_server.models.resident import Settings, load_model
layer = load_model(sys.argv[1], "cpu", Settings())[0].decoder.layers[0].up
before = psutil.Process().memory_info().rss
for tokens in range(1, 1000):
    layer(torch.zeros(tokens, layer.weight.shape[1]))
print(psutil.Process().memory_info().rss - before)
"""


def uses_onednn(model):
    return isinstance(model.decoder.layers[0].up, onednn.OneDnnLinear)


@pytest.mark.parametrize("tokens", [1, 7, 600])
def test_it_equals_the_plain_products(tmp_path, tokens):
    write_tiny_model(tmp_path, attention_bias=True, mlp_bias=True)
    fast, plain = (load_model(str(tmp_path), "cpu", Settings(kernels=k))[0] for k in (True, False))
    assert uses_onednn(fast) and not uses_onednn(plain)
    segments = [Segment(range(tokens))]
    torch.testing.assert_close(fast.states(segments), plain.states(segments), atol=1e-4, rtol=0)


@pytest.mark.full
def test_passes_of_many_sizes_do_not_fill_the_memory(tmp_path):
    """In a new process, since the limits are read once."""
    write_tiny_model(tmp_path)
    env = {name: value for name, value in os.environ.items() if "CACHE_CAPACITY" not in name}
    command = [sys.executable, "-c", GROWTH_OVER_MANY_SIZES, tmp_path]
    grown = subprocess.check_output(command, cwd=ROOT, env=env | {"OMP_NUM_THREADS": "1"})
    assert int(grown) < 100e6
