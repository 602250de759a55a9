"""Random-weight encoders of real shapes, which pool the last token after a query prompt."""

import json
from pathlib import Path

import torch
from transformers import Qwen3Config, Qwen3Model

from loadtest.random_model import SHAPES, Shape, write_tokenizer

ENCODER_SHAPES = {
    "qwen3-embedding-0.6b": Shape(28, 1024, 3072, 16, 8, 128, 151669, 0),
    "tiny": SHAPES["tiny"],
}
QUERY_PROMPT = "指令：找出最适合这句话的技能。\n查询："


def write_random_encoder(folder: Path, shape_name: str) -> None:
    shape = ENCODER_SHAPES[shape_name]
    config = Qwen3Config(
        vocab_size=shape.vocabulary,
        hidden_size=shape.hidden,
        intermediate_size=shape.intermediate,
        num_hidden_layers=shape.layers,
        num_attention_heads=shape.heads,
        num_key_value_heads=shape.key_heads,
        head_dim=shape.head_size,
    )
    torch.manual_seed(0)
    Qwen3Model(config).save_pretrained(folder)
    write_tokenizer(folder)
    (folder / "1_Pooling").mkdir()
    files = {
        "modules.json": [{"type": "sentence_transformers.models.Pooling", "path": "1_Pooling"}],
        "1_Pooling/config.json": {"pooling_mode_lasttoken": True},
        "config_sentence_transformers.json": {"prompts": {"query": QUERY_PROMPT}},
    }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
