"""Models in this process, with CUDA's answers stood in for."""

from types import SimpleNamespace

import pytest
import torch

from skillyard import SkillyardError
from skillyard_server.models import local
from skillyard_server.models.local import LocalModels
from skillyard_server.models.profile import Profile
from skillyard_server.settings import Settings


@pytest.fixture
async def models(monkeypatch):
    def encode(_):
        raise RuntimeError("it went wrong")

    gpu = "cuda"
    encoder = SimpleNamespace(
        useful_batch=1,
        device=gpu,
        backbone=None,
        instructed=True,
        fingerprint="",
        encode=encode,
        passage=lambda text, **_: SimpleNamespace(tokens=1),
    )
    monkeypatch.setattr(local, "choose_profile", lambda _: Profile(gpu, "encoder", None))
    monkeypatch.setattr(local.SentenceEncoder, "load", lambda *_, **__: encoder)
    torch.backends.cuda.enable_cudnn_sdp(True)
    yield (loaded := LocalModels.load(Settings()))
    await loaded.close()
    torch.backends.cuda.enable_cudnn_sdp(True)


async def test_attention_on_a_gpu_never_takes_cudnn(models):
    assert not torch.backends.cuda.cudnn_sdp_enabled()


async def test_an_instruction_is_in_the_name_that_calibrations_go_by(models):
    assert models.name == "encoder on cuda, with an instruction"


async def test_only_an_error_that_outlasts_its_batch_is_a_failure(models, monkeypatch):
    def synchronize():
        raise torch.AcceleratorError("CUDA error: an illegal memory access\nFor debugging, ...")

    for probe, failed in [(lambda: None, False), (synchronize, True), (synchronize, True)]:
        monkeypatch.setattr(torch.cuda, "synchronize", probe)
        with pytest.raises(SkillyardError, match="it went wrong"):
            await models.encoder.embed("温度", 60)
        assert models.failure.done() == failed
    assert models.failure.result().endswith(": CUDA error: an illegal memory access")
