"""Integer products, by ONNX Runtime and by our own kernel, against the plain path."""

import random

import pytest
import torch

from skillyard_protos.v1.skill_pb2 import Card, Skill
from skillyard_server.models.attention import Segment
from skillyard_server.models.integer import avx2, graph, passes
from skillyard_server.models.integer.switch import use_integers
from skillyard_server.models.language_model import LanguageModel
from skillyard_server.models.local import LocalModels
from skillyard_server.models.reranker.pointwise import CardScorer
from skillyard_server.models.weights import DenseLinear
from skillyard_server.settings import Settings
from tests.checkpoints import SMOLLM3, quantized_smollm, write_tiny_gptq_model

CPU = torch.device("cpu")
needs_avx2 = pytest.mark.skipif(
    not torch.backends.cpu.get_cpu_capability().startswith("AVX"), reason="needs AVX2"
)


@pytest.fixture(autouse=True)
def by_the_graph(monkeypatch):
    monkeypatch.setattr(avx2, "is_suited", lambda: False)


@pytest.fixture(params=[False, pytest.param(True, marks=needs_avx2)], ids=["graph", "kernel"])
def by_our_kernel(request, monkeypatch, by_the_graph):
    monkeypatch.setattr(avx2, "is_suited", lambda: request.param)
    return request.param


def both(folder):
    plain, fast = (LanguageModel.load(str(folder), CPU) for _ in range(2))
    assert use_integers(fast)
    return plain, fast


def error(fast, plain):
    return ((fast - plain).norm(dim=-1) / plain.norm(dim=-1)).max()


def mixed_segments(model, seed):
    """Some share a prefix, or read a part of one, or have none."""
    chance = random.Random(seed)

    def ids(most):
        return chance.choices(range(model.vocabulary), k=chance.randint(1, most))

    cards = model.keys_values([ids(90) for _ in range(3)])
    pasts = [None, *cards, cards[0][:, :1]]
    return [Segment(ids(chance.choice([1, 9, 40])), chance.choice(pasts)) for _ in range(12)]


@pytest.mark.parametrize(
    "settings",
    [
        pytest.param({"attention_bias": True, "mlp_bias": True, "sym": False}, id="biases"),
        pytest.param({"architecture": "mistral", "head_dim": 24}, id="mistral"),
        pytest.param({"architecture": "qwen2"}, id="qwen2"),
        pytest.param({"architecture": "qwen3", "tie_word_embeddings": True}, id="qwen3"),
        pytest.param(SMOLLM3, id="smollm3"),
        pytest.param({"group_size": -1, "sym": False}, id="one group"),
        pytest.param({"group_size": 64, "desc_act": True, "sym": False}, id="short last group"),
        pytest.param({"lm_head": True, "sym": False}, id="quantised head"),
    ],
)
def test_with_float_inputs_the_graph_is_the_plain_decoder(tmp_path, monkeypatch, settings):
    monkeypatch.setattr(graph, "_INT8_INPUTS", 1)
    monkeypatch.setattr(passes, "_PASS_KEYS", 256)
    write_tiny_gptq_model(tmp_path, **settings)
    plain, fast = both(tmp_path)
    for seed, longest in enumerate([512, 512, 16]):
        monkeypatch.setattr(passes, "_LONGEST_SEGMENT", longest)
        segments = mixed_segments(plain, seed)
        (states, pasts), (expected, expected_pasts) = fast.extend(segments), plain.extend(segments)
        assert error(states, expected) < 1e-4
        torch.testing.assert_close(pasts, expected_pasts, atol=1e-3, rtol=0)
    assert error(fast.all_logits(states), plain.all_logits(expected)) < 0.01
    assert not fast.decoder.packed_layers


def test_integer_products_are_close_and_a_broken_neighbour_spoils_nothing(tmp_path, by_our_kernel):
    write_tiny_gptq_model(tmp_path, sym=False, desc_act=True, attention_bias=True)
    plain, fast = both(tmp_path)
    assert isinstance(fast.all_logits, avx2.Avx2Linear) == by_our_kernel
    segments = mixed_segments(plain, 0)
    states = fast.states(segments)
    assert 1e-4 < error(states, plain.states(segments)) < 0.1
    broken = Segment([1], plain.keys_values([range(200)])[0] * torch.nan)
    assert fast.states([broken, *segments])[0].isnan().all()
    assert error(fast.states([broken, *segments])[1:], states) < 0.05
    assert error(fast.states(segments), states) == 0
    assert not len(fast.log_probabilities(states[:0], torch.arange(0)))


@needs_avx2
@pytest.mark.parametrize("tokens", [0, 1, 2, 7, 131])
@pytest.mark.parametrize("group", [32, 128, 160])
def test_our_kernel_is_exact_on_whole_numbers_up_to_the_largest(tokens, group):
    torch.manual_seed(tokens)
    levels = torch.randint(16, (48, 3, group), dtype=torch.uint8)
    scales, zeros = torch.rand(48, 3), torch.randint(16, (48, 3))
    x = torch.randint(-127, 128, (tokens, 3 * group)).float()
    x[:, ::group], x[:1], x[1:2], levels[0] = 127, 127, -127, 15
    packed = levels[..., 0::2] | levels[..., 1::2] << 4
    weights = ((levels - zeros[..., None]) * scales[..., None]).flatten(1)
    product = avx2.Avx2Linear(packed, scales, zeros, None, None)(x)
    torch.testing.assert_close(product, x @ weights.T, atol=0.1, rtol=1e-5)


@needs_avx2
def test_our_kernel_holds_a_dense_layer_to_eight_bits():
    layer, x = DenseLinear(torch.randn(64, 96), torch.randn(64)), torch.randn(5, 96)
    assert error(avx2.Avx2Linear.of(layer)(x), layer(x)) < 0.02


@pytest.mark.parametrize("fault", ["no compiler", "small groups"])
def test_without_our_kernel_the_graph_is_used(tmp_path, monkeypatch, caplog, fault):
    write_tiny_gptq_model(tmp_path, group_size=16 if fault == "small groups" else 32)
    monkeypatch.setattr(avx2, "is_suited", lambda: True)
    monkeypatch.setattr(avx2, "_kernel", avx2._kernel.__wrapped__)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert isinstance(both(tmp_path)[1].forward, passes.IntegerDecoder)
    assert ("'cc'" if fault == "no compiler" else "multiple of 32") in caplog.text


@pytest.mark.parametrize("fault", ["multiple of 16", "off by"])
def test_a_graph_that_fails_leaves_the_plain_path(tmp_path, monkeypatch, caplog, fault):
    write_tiny_gptq_model(tmp_path, group_size=8 if fault == "multiple of 16" else 32)
    monkeypatch.setattr(graph._DecoderGraph, "_heads", lambda self, x, norm, layer: x)
    model = LanguageModel.load(str(tmp_path), CPU)
    before = model.states([Segment(range(9))])
    assert not use_integers(model)
    assert fault in caplog.text
    assert model.states([Segment(range(9))]).equal(before)


@pytest.mark.parametrize("kernels", [True, False])
async def test_a_server_on_a_cpu_uses_them_unless_kernels_are_off(tmp_path, kernels):
    write_tiny_gptq_model(tmp_path)
    models = LocalModels.load(Settings(profile="cpu", model=str(tmp_path), kernels=kernels))
    await models.close()
    assert isinstance(models.language_model.forward, passes.IntegerDecoder) == kernels


@pytest.mark.full
def test_a_trained_model_gives_nearly_the_plain_signals(by_our_kernel):
    cards = {"alarm": "wake me at six", "weather": "is it sunny in Rome", "music": "play some jazz"}
    skills = [Skill(card=Card(name=name, examples=[text])) for name, text in cards.items()]
    sentences = ["wake me up at seven tomorrow", "will it rain in Oslo", "play a quiet song"]

    def signals(model, texts=sentences):
        scorer = CardScorer(model)
        prefixes = [scorer.prompt(skill) for skill in skills]
        rows = scorer.score([scorer.job(sentence, prefixes) for sentence in texts])
        return torch.tensor([[[s["likelihood"], s["verdict"]] for s in row] for row in rows])

    models = both(quantized_smollm())
    plain, fast = map(signals, models)
    alone = torch.cat([signals(models[1], [sentence]) for sentence in sentences])
    print("from plain, and from alone:", (fast - plain).abs().max(), (fast - alone).abs().max())
    assert (fast - plain).abs().max() < 0.5
    assert (fast - alone).abs().max() < 0.5
    assert fast[..., 0].argmax(1).tolist() == [0, 1, 2]
