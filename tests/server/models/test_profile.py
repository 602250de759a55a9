"""The memory plan, with CUDA's two answers stood in for."""

import pytest
import torch

from loadtest.random_encoder import write_random_encoder
from loadtest.random_model import SHAPES, write_random_checkpoint
from skillyard_server.models.hub import ModelError
from skillyard_server.models.language_model import LanguageModel
from skillyard_server.models.names import CPU_ENCODER
from skillyard_server.models.profile import choose_profile, replicas_profile
from skillyard_server.settings import Settings
from tests.checkpoints import edit_json


@pytest.fixture
def card(monkeypatch):
    def insert(gigabytes):
        monkeypatch.setattr("skillyard_server.models.profile._has_a_gpu_driver", lambda: True)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (gigabytes * 1e9,) * 2)

    return insert


def of_shape(folder, name, gigabytes):
    """The real configuration, and a file of the real size that takes no disk."""
    shape = SHAPES[name]
    write_random_checkpoint(folder, "tiny")
    edit_json(
        folder / "config.json",
        num_hidden_layers=shape.layers,
        hidden_size=shape.hidden,
        intermediate_size=shape.intermediate,
        num_attention_heads=shape.heads,
        num_key_value_heads=shape.key_heads,
        head_dim=shape.head_size,
    )
    with (folder / "rest.safetensors").open("wb") as file:
        file.truncate(int((gigabytes + 1.2) * 1e9))  # With the encoder's.
    write_random_encoder(folder / "encoder", "tiny")
    return {"model": str(folder), "encoder": str(folder / "encoder")}


@pytest.mark.parametrize(("name", "gigabytes"), [("mistral-nemo-12b", 8.4), ("qwen2.5-14b", 10)])
def test_both_shapes_fit_22_gb_with_80_cards_and_not_16(tmp_path, card, name, gigabytes):
    models = of_shape(tmp_path, name, gigabytes)
    card(80)
    profile = choose_profile(Settings(memory_gb=22, **models))
    assert profile.device == "cuda"
    assert 80 * 200 * profile.plan.token < profile.plan.cards < 10e9
    card(16)
    with pytest.raises(ModelError, match=r"needs 1\d\.\d GB of GPU memory, and 16.0 GB are free"):
        choose_profile(Settings(profile="gpu", **models))


def test_a_small_card_takes_the_cpu_profile_and_downloads_nothing(card, caplog):
    card(8)
    profile = choose_profile(Settings())
    assert (profile.device, profile.encoder, profile.model) == ("cpu", CPU_ENCODER, None)
    assert "8.0 GB are free, so the cpu profile is used" in caplog.text


def test_the_plan_knows_the_size_of_a_cached_token(tmp_path):
    write_random_checkpoint(tmp_path, "tiny-qwen")
    write_random_encoder(encoder := tmp_path / "encoder", "tiny")
    plan = choose_profile(Settings(profile="cpu", model=str(tmp_path), encoder=str(encoder))).plan
    (cached,) = LanguageModel.load(str(tmp_path), torch.device("cpu")).keys_values([[1, 2, 3]])
    assert cached.nbytes == 3 * plan.token


def test_mistrals_second_copy_of_the_weights_is_not_planned_for(tmp_path, card):
    settings = Settings(**of_shape(tmp_path, "mistral-nemo-12b", 8.4))
    card(80)
    before = choose_profile(settings).plan
    (tmp_path / "consolidated.safetensors").write_bytes(b"0" * 1000)
    assert choose_profile(settings).plan == before


@pytest.mark.parametrize(
    ("cuda", "error", "said"),
    [
        (None, "", "is built without CUDA"),
        (
            "13.0",
            "The NVIDIA driver on your system is too old (found version 12040). Please update",
            r"too old \(found version 12040\)\. .* CUDA 13.0, which needs NVIDIA driver 580 or",
        ),
        ("12.6", "No CUDA GPUs are available", "No CUDA GPUs are available.* driver 525"),
    ],
)
def test_a_gpu_that_cannot_be_used_is_explained(monkeypatch, cuda, error, said):
    def init():
        raise RuntimeError(error)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "init", init)
    monkeypatch.setattr(torch.version, "cuda", cuda)
    with pytest.raises(ModelError, match=said):
        choose_profile(Settings(profile="gpu"))


@pytest.mark.parametrize(
    ("named", "gpus", "chosen"),
    [(None, 0, "cpu"), (None, 2, "gpu"), ("cpu", 2, "cpu"), ("gpu", 0, "gpu")],
)
def test_replicas_get_one_profile(named, gpus, chosen):
    assert replicas_profile(Settings(profile=named, replicas=2), gpus) == chosen


def test_more_replicas_than_gpus_are_refused_unless_the_profile_is_named():
    with pytest.raises(ModelError, match="3 replicas need a GPU each, and the cluster has 2;"):
        replicas_profile(Settings(replicas=3), 2.0)
