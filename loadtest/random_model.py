"""Random-weight GPTQ checkpoints of real shapes, and a float32 reference to check them against.

Such a model costs what the real one costs and knows nothing. Nothing here needs a download.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import save_file
from tokenizers import Tokenizer, decoders, models
from torch import Tensor
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.models.interface import Signals
from skillyard_server.models.language_model import LanguageModel
from skillyard_server.models.reranker import prompt
from skillyard_server.models.reranker.pointwise import CardScorer

# The largest `reference_error` of a sound half-precision run. docs/models.md has the measurements.
TOLERANCE = 0.15


@dataclass(frozen=True)
class Shape:
    layers: int
    hidden: int
    intermediate: int
    heads: int
    key_heads: int
    head_size: int
    vocabulary: int
    group_size: int
    architecture: str = "mistral"


SHAPES = {
    "mistral-nemo-12b": Shape(40, 5120, 14336, 32, 8, 128, 131072, 128),
    "qwen2.5-14b": Shape(48, 5120, 13824, 40, 8, 128, 152064, 128, "qwen2"),
    "tiny": Shape(2, 64, 128, 4, 2, 32, 24576, 32),
    "tiny-qwen": Shape(2, 160, 128, 5, 1, 32, 24576, 32, "qwen2"),
}

_CHAT_TEMPLATE = "{{ bos_token }}{% for m in messages %}[INST]{{ m.content }}[/INST]{% endfor %}"
_LEVEL_DEVIATION = 4.18  # Of the 4-bit levels that `_random_linear` draws, about their zero point.


def write_random_checkpoint(folder: Path, shape_name: str, seed: int = 0) -> None:
    """Write a checkpoint in `gptq` format, a layer to a shard, with its tokenizer."""
    shape = SHAPES[shape_name]
    folder.mkdir(parents=True, exist_ok=True)
    files: dict[str, str] = {}
    for number, tensors in enumerate(_shards(shape, np.random.default_rng(seed)), start=1):
        file = f"model-{number:05}-of-{shape.layers + 2:05}.safetensors"
        save_file(tensors, folder / file, metadata={"format": "pt"})
        files |= dict.fromkeys(tensors, file)
    index = {"metadata": {}, "weight_map": files}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))

    config = AutoConfig.for_model(
        shape.architecture,
        vocab_size=shape.vocabulary,
        hidden_size=shape.hidden,
        intermediate_size=shape.intermediate,
        num_hidden_layers=shape.layers,
        num_attention_heads=shape.heads,
        num_key_value_heads=shape.key_heads,
        head_dim=shape.head_size,
        rms_norm_eps=1e-5,
        rope_parameters={"rope_type": "default", "rope_theta": 1e6},
        sliding_window=None,
    )
    config.quantization_config = {
        "quant_method": "gptq",
        "bits": 4,
        "group_size": shape.group_size,
        "sym": True,
        "desc_act": False,
    }
    config.save_pretrained(folder)
    write_tokenizer(folder)


def write_tokenizer(folder: Path) -> None:
    """Write a tokenizer under which prompts are about as long as under a real one.

    A Chinese character is one token, and so is each word of the prompt's fixed text. Other English
    takes a token for every two letters, and anything else a token for every byte.
    """
    controls = ["<unk>", "<s>", "</s>", "[INST]", "[/INST]"]
    letters = "abcdefghijklmnopqrstuvwxyz"
    fixed = [prompt.card_heading(Skill(id="a")), prompt.YES, prompt.NO]
    words = [word.strip(".,:?") for word in " ".join(fixed).split() if word != "-"]
    pieces = [
        *controls,
        *(f"<0x{byte:02X}>" for byte in range(256)),
        *map(chr, [10, *range(0x20, 0x7F), *range(0x3000, 0x3020), *range(0xFF01, 0xFF20)]),
        *map(chr, range(0x4E00, 0xA000)),
        *(space + a + b for space in ("", " ") for a in letters for b in letters),
        *(space + word for space in ("", " ") for word in words),
    ]
    # With equal scores, the unigram model picks the split that has the fewest pieces.
    scored = [(piece, -1.0) for piece in dict.fromkeys(pieces)]
    tokenizer = Tokenizer(models.Unigram(scored, unk_id=0, byte_fallback=True))
    tokenizer.decoder = decoders.Sequence([decoders.ByteFallback(), decoders.Fuse()])
    tokenizer.add_special_tokens(controls)
    PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        unk_token="<unk>",
        bos_token="<s>",
        eos_token="</s>",
        chat_template=_CHAT_TEMPLATE,
    ).save_pretrained(folder)


def _shards(shape: Shape, random: np.random.Generator) -> Iterator[dict[str, Tensor]]:
    hidden, inner = shape.hidden, shape.intermediate
    queries, keys = shape.heads * shape.head_size, shape.key_heads * shape.head_size
    # Each of the 2 * layers branches adds this much to a residual stream that starts at size 1.
    branch = 2 / (2 * shape.layers) ** 0.5
    linears = {  # Inputs, outputs and gain. Attention is sharpened so that the card matters.
        "self_attn.q_proj": (hidden, queries, 2.0),
        "self_attn.k_proj": (hidden, keys, 1.0),
        "self_attn.v_proj": (hidden, keys, 1.0),
        "self_attn.o_proj": (queries, hidden, branch),
        "mlp.gate_proj": (hidden, inner, 1.0),
        "mlp.up_proj": (hidden, inner, 1.0),
        "mlp.down_proj": (inner, hidden, branch),
    }

    def ones() -> Tensor:
        return torch.ones(hidden, dtype=torch.float16)

    def table(deviation: float) -> Tensor:
        values = random.integers(-127, 128, (shape.vocabulary, hidden), dtype=np.int8)
        return torch.from_numpy(values).half().mul_(deviation * 3**0.5 / 127)

    yield {"model.embed_tokens.weight": table(1.0)}
    for index in range(shape.layers):
        tensors = {"input_layernorm.weight": ones(), "post_attention_layernorm.weight": ones()}
        for name, (inputs, outputs, gain) in linears.items():
            parts = _random_linear(inputs, outputs, shape.group_size, gain, random)
            if shape.architecture == "qwen2" and name[-6:] in ("q_proj", "k_proj", "v_proj"):
                parts["bias"] = torch.from_numpy(random.normal(0, 0.1, outputs)).half()
            tensors |= {f"{name}.{part}": tensor for part, tensor in parts.items()}
        yield {f"model.layers.{index}.{name}": tensor for name, tensor in tensors.items()}
    yield {"model.norm.weight": ones(), "lm_head.weight": table(2 / hidden**0.5)}


def _random_linear(
    inputs: int, outputs: int, group_size: int, gain: float, random: np.random.Generator
) -> dict[str, Tensor]:
    words = random.integers(0, 2**32, (inputs // 8, outputs), dtype=np.uint32)
    # Level 0 becomes 8, the zero point. Otherwise the weights' mean would be half a level, and
    # wide layers would amplify that until every input gave the same output.
    nonzero = words | words << 1
    nonzero |= nonzero << 2
    words |= ~nonzero & np.uint32(0x88888888)
    groups = inputs // group_size
    scales = random.uniform(0.5, 1.5, (groups, outputs)) * gain / (_LEVEL_DEVIATION * inputs**0.5)
    return {
        "qweight": torch.from_numpy(words.view(np.int32)),
        "qzeros": torch.full((groups, outputs // 8), 0x77777777, dtype=torch.int32),
        "scales": torch.from_numpy(scales).half(),
        "g_idx": torch.arange(inputs, dtype=torch.int32) // group_size,
    }


def reference_error(
    model: LanguageModel, skills: Sequence[Skill], sentences: Sequence[str]
) -> float:
    """The largest difference in either signal between the served path and the reference.

    Every sentence is scored against every skill. A signal that is not finite gives infinity.
    """
    scorer = CardScorer(model)
    prefixes = scorer.prefill([scorer.prompt(skill) for skill in skills])
    served = scorer.score([scorer.job(sentence, prefixes) for sentence in sentences])
    ours, expected = (
        torch.tensor([[(s["verdict"], s["likelihood"]) for s in row] for row in rows])
        for rows in (served, reference_signals(model, skills, sentences))
    )
    return float((ours - expected).abs().nan_to_num(torch.inf, torch.inf).max())


@torch.inference_mode()
def reference_signals(
    model: LanguageModel, skills: Sequence[Skill], sentences: Sequence[str]
) -> list[list[Signals]]:
    """Signals by sentence and skill, from whole prompts run by transformers in float32.

    Only the token ids come from the served path.
    """
    scorer = CardScorer(model)
    cards = [scorer.prompt(skill).ids for skill in skills]
    pairs = [(card, scorer.job(sentence, [])) for sentence in sentences for card in cards]
    prompts = [torch.tensor(card + job.suffix, device=model.device) for card, job in pairs]
    reference = _streamed_model(model)
    # Padding on the right needs no mask, because no token sees those after it.
    ids = torch.nn.utils.rnn.pad_sequence(prompts, batch_first=True)
    states = reference.model(ids, use_cache=False).last_hidden_state
    suffixes = [states[i, len(card) : len(prompts[i])] for i, (card, _) in enumerate(pairs)]
    logits = reference.lm_head(torch.cat(suffixes)).split([len(suffix) for suffix in suffixes])

    yes, no = (model.tokenizer.encode(word)[0] for word in (prompt.YES, prompt.NO))
    signals = []
    for (_, job), suffix in zip(pairs, logits, strict=True):
        targets = torch.tensor(job.suffix[1 : 1 + job.scored], device=model.device)
        loss = torch.nn.functional.cross_entropy(suffix[: job.scored], targets)
        verdict = float(suffix[-1, yes] - suffix[-1, no])
        signals.append({"verdict": verdict, "likelihood": -float(loss)})
    return [signals[first : first + len(cards)] for first in range(0, len(signals), len(cards))]


def _streamed_model(model: LanguageModel) -> Any:
    """transformers' model, in which each module reads its weights just for its own call."""
    config = AutoConfig.from_pretrained(model.folder)
    with torch.device("meta"):
        reference = AutoModelForCausalLM.from_config(config, dtype=torch.float32).eval()
    reference.model.rotary_emb = type(reference.model.rotary_emb)(config).to(model.device)
    shards: dict[str, Path] = {}
    for path in model.folder.glob("*.safetensors"):
        with safe_open(path, "pt") as shard:
            shards |= dict.fromkeys(shard.keys(), path)

    def read(name: str) -> Tensor:
        with safe_open(shards[name], "pt") as shard:
            tensor: Tensor = shard.get_tensor(name)
        return tensor.to(model.device)

    def weight(name: str) -> Tensor:
        if name == "lm_head.weight" and config.tie_word_embeddings:
            name = "model.embed_tokens.weight"
        if name in shards or model.quantization is None:
            return read(name).float()
        qweight, qzeros, scales, g_idx = (
            read(name.removesuffix("weight") + part)
            for part in ("qweight", "qzeros", "scales", "g_idx")
        )
        shifts = torch.arange(0, 32, 4, dtype=torch.int32, device=model.device)
        levels = (qweight[:, None, :] >> shifts[:, None]).flatten(0, 1) & 15
        qzeros = qzeros + 0x11111111 * model.quantization.zeros_less_one
        zeros = (qzeros[:, :, None] >> shifts).flatten(1) & 15
        return (scales.float()[g_idx] * (levels - zeros[g_idx])).T

    def fill(prefix: str, module: torch.nn.Module, _: object) -> None:
        for name, _placeholder in list(module.named_parameters()):
            setattr(module, name, torch.nn.Parameter(weight(f"{prefix}.{name}"), False))

    def empty(module: torch.nn.Module, *_: object) -> None:
        module.to("meta")

    for name, module in reference.named_modules():
        if list(module.parameters(recurse=False)):
            module.register_forward_pre_hook(partial(fill, name))
            module.register_forward_hook(empty)
    return reference
