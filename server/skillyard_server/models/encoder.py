"""A sentence encoder, run with its own pooling and prompts."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

from skillyard_server.models.hub import ModelError, model_folder
from skillyard_server.models.sketch import Sketcher, background, token_states

Vectors = NDArray[np.float32]

_POOLING_FLAGS = {
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_cls_token": "cls",
    "pooling_mode_lasttoken": "lasttoken",
    "pooling_mode_max_tokens": "max",
}
_MAX_WINDOW = 512
# Texts share a forward pass while padding adds at most this many tokens to the shortest.
_MAX_PADDING = 8


@dataclass(frozen=True)
class Window:
    ids: tuple[int, ...]
    text: range
    """The positions of the text's own tokens, after any prompt and between the special ones."""


@dataclass(frozen=True)
class Passage:
    """A tokenized text. One too long for the model is read in windows, and never cut."""

    windows: tuple[Window, ...]

    @property
    def tokens(self) -> int:
        return sum(len(window.ids) for window in self.windows)


@dataclass(frozen=True)
class Embedding:
    """Two unit vectors from one pass: the encoder's own, and the sketch of the text's tokens."""

    sentence: Vectors
    sketch: Vectors


class Encoder:
    def __init__(self, folder: Path, device: torch.device) -> None:
        self._pooling, self._pools_prompt = _pooling(folder)
        self._prompts = _config(folder / "config_sentence_transformers.json").get("prompts") or {}
        self._pools_prompt |= not any(self._prompts.values())
        dtype = torch.float32 if device.type == "cpu" else torch.bfloat16
        self._model = AutoModel.from_pretrained(folder, dtype=dtype).to(device).eval()
        self._device = device

        tokenizer = AutoTokenizer.from_pretrained(folder)
        stated = _config(folder / "sentence_bert_config.json").get("max_seq_length")
        positions = getattr(self._model.config, "max_position_embeddings", _MAX_WINDOW)
        self._tokenizer = tokenizer.backend_tokenizer
        controls = "|".join(map(re.escape, tokenizer.get_added_vocab())) or "$^"
        self._controls = re.compile(controls)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(min(stated or _MAX_WINDOW, positions, _MAX_WINDOW))

        sample = [self.passage(text, query=True).windows[0] for text in background()]
        _, states, of_text = self._run(sample)
        self._sketch = Sketcher(states[of_text])

    @classmethod
    def load(cls, name: str, device: torch.device) -> Self:
        folder = model_folder(name)
        try:
            return cls(folder, device)
        except Exception as error:  # transformers' loading errors have no common base.
            cause = str(error).strip().partition("\n")[0]
            raise ModelError(f"encoder {name}: {cause}") from error

    def passage(self, text: str, *, query: bool) -> Passage:
        """A query is something a speaker says; anything else is a document."""
        names = ["query"] if query else ["document", "passage"]
        prompt = next((self._prompts[name] for name in names if name in self._prompts), "")
        # A space keeps a control token in a user's text from being one.
        text = self._controls.sub(lambda found: f"{found[0][:1]} {found[0][1:]}", text)
        first = self._tokenizer.encode(prompt + text)
        windows = []
        for part in (first, *first.overflowing):
            own = [at for at, (_, end) in enumerate(part.offsets) if end > len(prompt)]
            ids = tuple(part.ids) or (0,)
            windows.append(Window(ids, range(own[0], own[-1] + 1) if own else range(len(ids))))
        return Passage(tuple(windows))

    @torch.inference_mode()
    def encode(self, passages: Sequence[Passage]) -> list[Embedding]:
        owned = [(w, owner) for owner, passage in enumerate(passages) for w in passage.windows]
        owned.sort(key=lambda pair: len(pair[0].ids))
        groups: list[list[Window]] = []
        for window, _ in owned:
            if not groups or len(window.ids) - len(groups[-1][0].ids) > _MAX_PADDING:
                groups.append([])
            groups[-1].append(window)
        sentences, sketches = [], []
        for group in groups:
            pooled, states, of_text = self._run(group)
            sentences.append(pooled)
            sketches.append(self._sketch(states, of_text))
        owners = torch.tensor([owner for _, owner in owned])
        weights = torch.tensor([[len(window.text)] for window, _ in owned])

        def merged(parts: list[torch.Tensor]) -> Vectors:
            rows = torch.cat(parts).cpu() * weights
            sums = torch.zeros(len(passages), rows.shape[1]).index_add_(0, owners, rows)
            return torch.nn.functional.normalize(sums).numpy()

        return list(map(Embedding, merged(sentences), merged(sketches)))

    @torch.inference_mode()
    def _run(self, windows: Sequence[Window]) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The pooled vectors, the states for the sketch, and where the text's own tokens are."""
        width = max(len(window.ids) for window in windows)
        padded = [window.ids + (0,) * (width - len(window.ids)) for window in windows]
        bounds = [(len(window.ids), window.text.start, window.text.stop) for window in windows]
        lengths, starts, stops = torch.tensor(bounds, device=self._device).T[..., None]
        position = torch.arange(width, device=self._device)
        real = position < lengths
        output = self._model(
            input_ids=torch.tensor(padded, device=self._device),
            attention_mask=real.long(),
            output_hidden_states=True,
        )
        states = output.last_hidden_state.float()  # [rows, width, hidden]
        counted = (real if self._pools_prompt else real & (position >= starts))[..., None]
        match self._pooling:
            case "cls":
                pooled = states[:, 0]
            case "lasttoken":
                pooled = states[position == lengths - 1]
            case "max":
                pooled = states.masked_fill(~counted, -torch.inf).amax(1)
            case _:
                pooled = (states * counted).sum(1) / counted.sum(1)
        return pooled, token_states(output.hidden_states), (starts <= position) & (position < stops)


def _pooling(folder: Path) -> tuple[str, bool]:
    """The pooling's name, and whether it takes in the prompt. A bare model gets the mean."""
    config: dict[str, Any] = {}
    for module in _config(folder / "modules.json"):
        kind = module["type"].rpartition(".")[2]
        if kind == "Pooling":
            config = _config(folder / module["path"] / "config.json")
        elif kind not in ("Transformer", "Normalize"):
            raise ValueError(f"its {kind} module is not supported")
    flags = [key for key, on in config.items() if key.startswith("pooling_mode_") and on]
    name = config.get("pooling_mode") or "+".join(_POOLING_FLAGS.get(f, f) for f in flags) or "mean"
    if name not in _POOLING_FLAGS.values():
        raise ValueError(f"its pooling ({name}) is not supported")
    return name, config.get("include_prompt", True)


def _config(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}
