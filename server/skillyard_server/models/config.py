"""Reads a checkpoint's configuration, and refuses what the decoder does not compute."""

from dataclasses import dataclass
from pathlib import Path

from transformers import AutoConfig, PreTrainedConfig

from skillyard_server.models.hub import ModelError, read_json

_ARCHITECTURES = ("llama", "mistral", "qwen2", "qwen3", "smollm3")
# Within the model's context, none of these depends on a sequence's length. One that did would make
# a cached prefix differ from the same tokens in a longer prompt.
_ROPE_TYPES = ("default", "linear", "dynamic", "yarn", "llama3")
_SHORTEST_WINDOW = 512  # Tokens: a chat frame, an ordinary card and a sentence.


@dataclass(frozen=True)
class Quantization:
    group_size: int  # Inputs that share a scale; -1 for all of them.
    zeros_less_one: bool  # Format `gptq` stores each zero point minus 1, and `gptq_v2` does not.
    desc_act: bool


def read_config(folder: Path) -> PreTrainedConfig:
    kind = read_json(folder / "config.json").get("model_type")
    if kind not in _ARCHITECTURES:
        raise ModelError(f"its architecture is {kind!r}, not one of {', '.join(_ARCHITECTURES)}")
    try:
        config: PreTrainedConfig = AutoConfig.from_pretrained(folder)
    except Exception as error:  # Its validators' errors have no common base.
        raise ModelError(f"config.json is invalid ({error})") from error

    if config.hidden_act != "silu":
        raise ModelError(f"its activation is {config.hidden_act!r}, and only 'silu' is supported")
    heads, key_heads = config.num_attention_heads, config.num_key_value_heads
    if key_heads < 1 or heads % key_heads:
        raise ModelError(f"its {heads} attention heads cannot share {key_heads} key heads evenly")
    rope = config.rope_parameters
    if rope["rope_type"] not in _ROPE_TYPES:
        raise ModelError(
            f"its rope scaling is {rope['rope_type']!r}, not one of {', '.join(_ROPE_TYPES)}"
        )
    if rope.get("partial_rotary_factor", 1) != 1:
        raise ModelError("it rotates only part of each attention head, which is not supported")
    window = sliding_window(config)
    if window is not None and window < _SHORTEST_WINDOW:
        raise ModelError(
            f"its sliding window of {window} tokens is too short for a card and a sentence, "
            f"which need {_SHORTEST_WINDOW}"
        )
    return config


def head_size(config: PreTrainedConfig) -> int:
    return int(getattr(config, "head_dim", 0) or config.hidden_size // config.num_attention_heads)


def sliding_window(config: PreTrainedConfig) -> int | None:
    """The number of tokens that attention looks back over, if any layer limits it."""
    if config.model_type == "mistral" or "sliding_attention" in getattr(config, "layer_types", ()):
        window: int | None = config.sliding_window
        return window
    return None


def read_quantization(folder: Path) -> Quantization | None:
    """The checkpoint's GPTQ settings, or None if it states no quantisation."""
    separate = folder / "quantize_config.json"
    inline = read_json(folder / "config.json").get("quantization_config") or {}
    if not isinstance(inline, dict):
        raise ModelError("quantization_config in config.json is not a JSON object")
    settings = (read_json(separate) if separate.exists() else {}) | inline
    if not settings:
        return None

    method = settings.get("quant_method", "gptq")
    if method != "gptq":
        raise ModelError(f"it is quantised with {method}, and only GPTQ is supported")
    layout = settings.get("checkpoint_format") or settings.get("format") or "gptq"
    if settings.get("is_marlin_format"):
        layout = "marlin"
    if layout not in ("gptq", "gptq_v2"):
        raise ModelError(f"its weights are in {layout} format, not gptq or gptq_v2")
    if settings.get("bits") != 4:
        raise ModelError(f"it has {settings.get('bits')}-bit weights, and only 4-bit is supported")
    if settings.get("rotation") or settings.get("adapter"):
        raise ModelError("it needs a rotation or an adapter at run time, which is not supported")
    group_size = settings.get("group_size", -1)
    if not isinstance(group_size, int) or (group_size != -1 and (group_size < 2 or group_size % 2)):
        raise ModelError(f"its group size is {group_size!r}, not -1 or a positive even number")
    return Quantization(group_size, layout == "gptq", bool(settings.get("desc_act")))
