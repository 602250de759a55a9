import pytest
import torch

from skillyard_protos.v1.skill_pb2 import Card, Skill
from skillyard_server.models.language_model import LanguageModel
from skillyard_server.models.reranker.listwise import ListScorer
from tests.checkpoints import write_tiny_model


def test_it_equals_the_plain_computation_whatever_the_order_or_the_batch(tmp_path):
    plain = write_tiny_model(tmp_path)
    model = LanguageModel.load(str(tmp_path), torch.device("cpu"))
    scorer = ListScorer(model)
    a, b, c = (scorer.card(Skill(id=n, card=Card(examples=[f"查{n}"]))) for n in "abc")
    job = scorer.job("温度多少", [a, b, c])
    letters = [model.tokenizer.encode(letter)[0] for letter in "ABC"]
    expected = plain(torch.tensor([job.ids])).logits[0, -1, letters].log_softmax(0).tolist()

    _, forward, backward = scorer.score(
        [scorer.job("别的", [a]), job, scorer.job("温度多少", [c, b, a])]
    )
    assert [each["verdict"] for each in forward] == pytest.approx(expected, abs=1e-4)
    assert [each["verdict"] for each in backward] == pytest.approx(expected[::-1], abs=1e-4)
