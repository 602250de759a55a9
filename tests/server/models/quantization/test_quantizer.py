import json
import os

import pytest
import torch

from skillyard_server.models.attention import Segment
from skillyard_server.models.hub import ModelError, model_folder
from skillyard_server.models.language_model import LanguageModel
from skillyard_server.models.names import CPU_ENCODER
from skillyard_server.models.quantization.quantizer import quantize
from skillyard_server.models.quantization.rounding import InputStatistics, rounded
from tests.checkpoints import SMOLLM3, write_tiny_gptq_model, write_tiny_model
from tests.processes import skillyard

CPU = torch.device("cpu")
MESSAGES = ["把3号机温度阈值改成八十度", "stop the third pump, then call the night shift"] * 4


def run(source, out, messages=MESSAGES, stop_at=None):
    """Returns the layers that were begun."""
    steps = []

    def step(done, total):
        if done == stop_at:
            raise KeyboardInterrupt
        steps.append(done)

    quantize(source, out, messages, step)
    return steps[:-1]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    write_tiny_model(folder, **SMOLLM3, num_hidden_layers=3)
    return folder


def test_rounding_by_the_inputs_beats_rounding_each_weight_alone():
    torch.manual_seed(0)
    mixing = torch.randn(1152, 1152) / torch.arange(1, 1153)[:, None]
    weight, (seen, unseen) = torch.randn(32, 1152), torch.randn(2, 3000, 1152) @ mixing
    fitted, alone = (rounded(weight, InputStatistics.of(x), 64) for x in (seen, torch.eye(1152)))
    harm = [(unseen @ (each.weight - weight).T).norm() for each in (fitted, alone)]
    assert harm[0] < harm[1] / 2


def test_dead_and_outsized_inputs_and_weights_of_one_sign_are_rounded():
    torch.manual_seed(0)
    x, weight = torch.randn(20, 128), torch.randn(8, 128)
    x[:, :70], x[0, 100:104] = 0, 3e4
    weight[0], weight[1], weight[2] = 0, weight[1].abs(), -weight[2].abs()
    result = rounded(weight, InputStatistics.of(x), 32).weight
    assert not result[0].any()
    assert (result - weight).norm() < 0.2 * weight.norm()


@pytest.mark.parametrize(
    "settings", [SMOLLM3, {"architecture": "qwen2"}, {"architecture": "qwen3"}], ids=str
)
def test_the_checkpoint_loads_and_is_close_to_its_source(tmp_path, settings):
    write_tiny_model(tmp_path, **settings)
    run(tmp_path, tmp_path / "out")
    original, packed = (LanguageModel.load(str(f), CPU) for f in (tmp_path, tmp_path / "out"))
    segments = [Segment(original.tokenizer.head + original.tokenizer.encode(MESSAGES[1]))]
    expected = original.states(segments)
    assert len(packed.decoder.packed_layers) == 14
    assert (packed.states(segments) - expected).norm() < 0.2 * expected.norm()


def test_an_interrupted_run_resumes_and_writes_the_same_files(source, tmp_path):
    assert run(source, tmp_path / "whole") == [0, 1, 2]
    with pytest.raises(KeyboardInterrupt):
        run(source, tmp_path / "resumed", stop_at=2)
    assert not (tmp_path / "resumed").exists()
    assert run(source, tmp_path / "resumed") == [2]
    assert contents(tmp_path / "resumed") == contents(tmp_path / "whole")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["resumed", "whole"]


def test_a_draft_for_other_prompts_is_started_afresh(source, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run(source, tmp_path / "out", ["something else"], stop_at=2)
    assert run(source, tmp_path / "out") == [0, 1, 2]


def test_a_draft_that_has_lost_a_layer_is_started_afresh(source, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run(source, tmp_path / "out", stop_at=2)
    (tmp_path / ".out.draft" / "model-00001.safetensors").unlink()
    assert run(source, tmp_path / "out") == [0, 1, 2]


def test_a_failure_at_the_last_step_loses_no_work_even_inside_the_source(tmp_path):
    write_tiny_model(tmp_path)
    (tmp_path / "out").symlink_to("nowhere")
    with pytest.raises(ModelError, match="cannot be written"):
        run(tmp_path, tmp_path / "out")
    (tmp_path / "out").unlink()
    assert run(tmp_path, tmp_path / "out") == []
    assert len(LanguageModel.load(str(tmp_path / "out"), CPU).decoder.packed_layers) == 14


def test_a_second_run_to_the_same_folder_is_refused(source, tmp_path):
    with pytest.raises(ModelError, match="another process is writing"):
        quantize(source, tmp_path / "out", MESSAGES, lambda *_: run(source, tmp_path / "out"))


def test_what_cannot_be_quantised_is_refused_with_the_reason(source, tmp_path):
    write_tiny_gptq_model(tmp_path)
    with pytest.raises(ModelError, match="quantised already"):
        run(tmp_path, tmp_path / "out")
    with pytest.raises(ModelError, match="cannot be written"):
        run(source, tmp_path / "config.json" / "out")


def test_the_command_calibrates_on_a_pack_and_overwrites_nothing(source, tmp_path):
    note = {"type": "object", "properties": {"text": {"type": "string"}}}
    tools = [
        {"name": "note", "description": "记一笔", "examples": ["记下油位偏低"], "parameters": note}
    ]
    (tmp_path / "tools.json").write_text(json.dumps(tools))
    command = ("quantize", source, tmp_path / "out", "--skills", tmp_path / "tools.json")
    assert skillyard(*command).returncode == 0
    assert LanguageModel.load(str(tmp_path / "out"), CPU).quantization.group_size == 32
    again = skillyard(*command)
    assert again.returncode != 0
    assert "exists already" in again.stderr


@pytest.mark.full
def test_a_hub_name_with_4bit_is_quantised_once_and_then_served(tmp_path):
    write_tiny_model(tmp_path / "models" / "org" / "tiny")
    encoder = model_folder(CPU_ENCODER, encoder=True)
    (tmp_path / "rows.jsonl").write_text('{"text": "记一笔"}')
    (tmp_path / "tools.json").write_text('[{"name": "note", "description": "记一笔"}]')
    env = {"SKILLYARD_MODELS_DIR": str(tmp_path / "models"), "XDG_CACHE_HOME": str(tmp_path)}
    env = os.environ | env | {"SKILLYARD_FILL_ARGUMENTS": "none", "SKILLYARD_ENCODER": str(encoder)}
    route = ("route", tmp_path / "rows.jsonl", "--skills", tmp_path / "tools.json", "--model")
    for made in (True, False):
        routed = skillyard(*route, "org/tiny:4bit", env=env)
        assert json.loads(routed.stdout)["candidates"][0]["skill"] == "note"
        assert ("Making a 4-bit copy" in routed.stderr) == made
    assert LanguageModel.load(str(tmp_path / "skillyard/4bit/org/tiny"), CPU).quantization
    assert "after a hub name" in skillyard(*route, "../tiny:4bit", env=env).stderr
