"""Writes a checkpoint a layer at a time, into a draft folder that a later run can take up."""

import fcntl
import hashlib
import json
import math
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor
from transformers import PreTrainedConfig

from skillyard_server.models.checkpoint import Checkpoint
from skillyard_server.models.config import head_size, read_config, read_quantization
from skillyard_server.models.hub import ModelError, read_json
from skillyard_server.models.quantization.layers import LayerQuantizer
from skillyard_server.models.tokenizer import ChatTokenizer
from skillyard_skills.storage.private_files import sync

_CALIBRATION_TOKENS = 8192
_LONGEST_MESSAGE = 768  # Tokens.
_GROUP_SIZES = (128, 64, 32, 16)
_COPIED = ("*token*.json", "*.jinja", "generation_config.json")
_SHARD = "model-{:05}.safetensors"


def quantize(
    source: Path, out: Path, messages: Iterable[str], step: Callable[[int, int], None]
) -> None:
    """`out` appears only when it is whole. The first `messages`, as a user's, calibrate it."""
    config = read_config(source)
    if read_quantization(source):
        raise ModelError("it is quantised already")
    checkpoint, group_size = Checkpoint(source), _group_size(config)
    prompts = list(_prompts(ChatTokenizer(source), messages))
    quantizer = LayerQuantizer(config, checkpoint, prompts, group_size)
    read = sorted({source / "config.json", *checkpoint.paths.values()})
    files = [(file.name, file.stat().st_size, file.stat().st_mtime) for file in read]
    # States are named by all that they come from, so a draft of other work is started afresh.
    work = hashlib.sha256(json.dumps([files, prompts]).encode()).hexdigest()[:16]
    layers = config.num_hidden_layers
    with _draft(out) as draft:
        saved = [draft / f"{work}-{done}.states" for done in range(layers + 1)]
        done = max((at for at, path in enumerate(saved) if path.exists()), default=0)
        if not done or not all((draft / _SHARD.format(at + 1)).exists() for at in range(done)):
            done = 0
            for stale in draft.iterdir():
                stale.unlink()
        states = load_file(saved[done])["states"] if done else quantizer.first_states()
        for index in range(done, layers):
            step(index, layers)
            packed, states = quantizer(index, states)
            _save(packed, draft / _SHARD.format(index + 1))
            _save({"states": states}, saved[index + 1])
            saved[index].unlink(missing_ok=True)
        _finish(source, checkpoint, draft, group_size)
        for path in draft.iterdir():
            sync(path)
    for path in saved:  # Only now, so that a failure to rename loses nothing.
        (out / path.name).unlink(missing_ok=True)
    step(layers, layers)


def _group_size(config: PreTrainedConfig) -> int:
    queries = config.num_attention_heads * head_size(config)
    common = math.gcd(config.hidden_size, config.intermediate_size, queries)
    for size in _GROUP_SIZES:
        if common % size == 0:
            return size
    raise ModelError(f"its widths are not multiples of {_GROUP_SIZES[-1]}")


def _prompts(tokenizer: ChatTokenizer, messages: Iterable[str]) -> Iterator[tuple[int, ...]]:
    tokens = 0
    for message in messages:
        ids = tokenizer.head + tokenizer.encode(message)[:_LONGEST_MESSAGE] + tokenizer.tail
        yield ids
        if (tokens := tokens + len(ids)) >= _CALIBRATION_TOKENS:
            return


@contextmanager
def _draft(out: Path) -> Iterator[Path]:
    draft = out.with_name(f".{out.name}.draft")
    try:
        draft.mkdir(parents=True, exist_ok=True)
        lock = os.open(draft, os.O_RDONLY)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            yield draft
            draft.rename(out)
        finally:
            os.close(lock)
    except BlockingIOError:
        raise ModelError(f"another process is writing {out}") from None
    except (OSError, SafetensorError) as error:
        raise ModelError(f"{out} cannot be written ({error})") from error


def _save(tensors: dict[str, Tensor], path: Path) -> None:
    part = path.with_suffix(".part")
    save_file(tensors, part, {"format": "pt"})
    part.chmod(path.parent.stat().st_mode & 0o666)  # The library ignores the umask.
    sync(part)
    part.replace(path)


def _finish(source: Path, checkpoint: Checkpoint, draft: Path, group_size: int) -> None:
    """Adds what stays as it is: the embedding, norms, biases, tokenizer and configuration."""
    index, rest = draft / "model.safetensors.index.json", draft / _SHARD.format(0)
    for path in (index, rest):
        path.unlink(missing_ok=True)
    packed = Checkpoint(draft)
    kept = [n for n in checkpoint.paths if f"{n.removesuffix('.weight')}.qweight" not in packed]
    _save({name: checkpoint.tensor(name) for name in kept}, rest)
    shards = {name: path.name for name, path in Checkpoint(draft).paths.items()}
    size = sum(path.stat().st_size for path in draft.glob("*.safetensors"))
    index.write_text(json.dumps({"metadata": {"total_size": size}, "weight_map": shards}))
    for file in (file for pattern in _COPIED for file in source.glob(pattern)):
        shutil.copyfile(file, draft / file.name)
    settings = {
        "quant_method": "gptq",
        "checkpoint_format": "gptq_v2",
        "bits": 4,
        "group_size": group_size,
        "sym": False,
        "desc_act": False,
    }
    config = read_json(source / "config.json") | {"quantization_config": settings}
    (draft / "config.json").write_text(json.dumps(config, indent=2))
