import torch

from loadtest.baselines.all_tools import AllTools
from skillyard_server.models.attention import Segment
from skillyard_server.models.language_model import LanguageModel
from tests.checkpoints import SMOLLM3, write_tiny_gptq_model

TOOLS = [
    {"name": "stop", "description": "Stops it. For good.", "examples": ["停"]},
    {"name": "set", "parameters": {"properties": {"level": {"enum": ["low", "high"]}}}},
]


def test_requests_that_share_the_prompt_are_read_as_each_would_be_alone(tmp_path, monkeypatch):
    write_tiny_gptq_model(tmp_path, **SMOLLM3)
    model, shared = LanguageModel.load(str(tmp_path), torch.device("cpu")), []
    read = AllTools._read
    with monkeypatch.context() as patched:
        patched.setattr(AllTools, "_read", lambda s, new: shared.extend(new[-1]) or read(s, new))
        alone = AllTools(model, TOOLS)
    alone._read({0: [5, 6, 7], 1: [8]})
    states = alone._read({1: [9, 10], 0: [11]})
    whole = [model.states([Segment(shared + ids)])[-1] for ids in ([8, 9, 10], [5, 6, 7, 11])]
    torch.testing.assert_close(states, torch.stack(whole), atol=1e-3, rtol=0)
    assert {skill for skill, _ in alone(["停", "low"])} <= {None, "stop", "set"}
