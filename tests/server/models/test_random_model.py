import dataclasses

import pytest
import torch

from loadtest.random_model import SHAPES, TOLERANCE, reference_error, write_random_checkpoint
from skillyard_protos.v1.skill_pb2 import Card, Skill
from skillyard_server.models.attention import Segment
from skillyard_server.models.language_model import LanguageModel
from skillyard_server.models.reranker.pointwise import CardScorer

pytestmark = pytest.mark.full

CPU = torch.device("cpu")
SKILLS = [
    Skill(card=Card(name="查温度", description="查询设备的温度", examples=["一号机多少度"])),
    Skill(card=Card(name="停机", description="停止一台设备", examples=["关掉它", "先停下来"])),
]
SENTENCES = ["把3号机温度阈值改成八十度", "停一下"]


@pytest.fixture(scope="module")
def deep(tmp_path_factory):
    """As many layers as the 12B model, over which any error of scale would compound."""
    folder = tmp_path_factory.mktemp("deep")
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(SHAPES, "deep", dataclasses.replace(SHAPES["tiny"], layers=40))
        write_random_checkpoint(folder, "deep")
    return str(folder)


@pytest.mark.parametrize(("dtype", "bound"), [(torch.float32, 1e-4), (torch.bfloat16, TOLERANCE)])
def test_the_served_path_is_close_to_the_reference(deep, dtype, bound):
    assert reference_error(LanguageModel.load(deep, CPU, dtype), SKILLS, SENTENCES) < bound


def test_the_check_notices_a_suffix_that_reads_the_wrong_card(deep, monkeypatch):
    prefill = CardScorer.prefill
    monkeypatch.setattr(CardScorer, "prefill", lambda self, prompts: prefill(self, prompts[::-1]))
    assert reference_error(LanguageModel.load(deep, CPU), SKILLS, SENTENCES) > TOLERANCE


def test_states_still_depend_on_the_input_after_forty_layers(deep):
    model = LanguageModel.load(deep, CPU, torch.bfloat16)
    states = model.states([Segment(model.tokenizer.encode(text)) for text in SENTENCES])
    assert torch.cosine_similarity(states[len(SENTENCES[0]) - 1], states[-1], dim=0) < 0.5


def test_a_chinese_character_is_one_token(deep):
    text = "把三号机的阈值改成八十度，好吗？"
    assert len(LanguageModel.load(deep, CPU).tokenizer.encode(text)) == len(text)


def test_the_seed_decides_the_weights(tmp_path):
    def weights(name, seed):
        write_random_checkpoint(tmp_path / name, "tiny", seed)
        return [path.read_bytes() for path in sorted((tmp_path / name).glob("*.safetensors"))]

    assert weights("a", 1) == weights("b", 1) != weights("c", 2)
