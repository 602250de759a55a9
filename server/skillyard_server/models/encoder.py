"""A sentence encoder, run with its own pooling and prompts."""

import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import numpy as np
from tokenizers import Tokenizer

from skillyard.text.alignment import Aligned
from skillyard_server.models.files import whole_json
from skillyard_server.models.hub import ModelError, model_folder, read_json
from skillyard_server.models.interface import Embedding, Rows, Tokens, Vectors
from skillyard_server.models.maxsim import MaxSimPooling, background, pooling_for
from skillyard_server.models.unigram import Unigram, unigram_arrays
from skillyard_server.storage.cache import Arrays, code_of, key_of, user_cache

# From rows of token ids, shortest first, to their final states and their states for MaxSim.
# Both are [all their tokens, features].
Backbone = Callable[[Rows], tuple[Vectors, Vectors]]

_POOLING_FLAGS = {
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_cls_token": "cls",
    "pooling_mode_lasttoken": "lasttoken",
    "pooling_mode_max_tokens": "max",
}
# In the prompt of Qwen3-Embedding and its like, which are meant to be told their task.
_STOCK_TASK = "Given a web search query, retrieve relevant passages that answer the query"
_TASK = "Given a user's request, find the action that it asks for"
_MAX_WINDOW = 512
_MAX_TOKENS_KEPT = 320
_MAX_SPARE_ROWS = 128  # An embedding table may be padded to a round size.
_POOLINGS: dict[str, Callable[[Vectors], Vectors]] = {
    "mean": lambda states: states.mean(0),
    "cls": lambda states: states[0],
    "lasttoken": lambda states: states[-1],
    "max": lambda states: states.max(0),
}


@dataclass(frozen=True)
class Window:
    ids: tuple[int, ...]
    text: range
    """The positions of the text's own tokens, after any prompt and between the special ones."""
    spans: tuple[tuple[int, int], ...]
    """Where each of those tokens is in the text."""


@dataclass(frozen=True)
class Passage:
    """A tokenized text. One too long for the model is read in windows, and never cut."""

    windows: tuple[Window, ...]
    in_bulk: bool = False
    """It is one of a build's many texts, during which the event loop has little to do."""

    @property
    def tokens(self) -> int:
        return sum(len(window.ids) for window in self.windows)


class SentenceEncoder:
    def __init__(self, folder: Path, device: str, int8: bool) -> None:
        self.device, self.fingerprint = device, _fingerprint(folder, device, int8)
        self._pooling, self._pools_prompt = _pooling(folder)
        self._prompts = _config(folder / "config_sentence_transformers.json").get("prompts") or {}
        self.instructed = self._prompts.get("query", "").startswith("Instruct:")
        if self.instructed:
            # Documents get it too. A decoder's first token has an outsized state that says nothing
            # of its word, so that token must be the prompt's.
            prompt = self._prompts["query"].replace(_STOCK_TASK, _TASK)
            self._prompts = {"query": prompt, "document": prompt}
        self._pools_prompt |= not any(self._prompts.values())
        # Past this a CPU gains little, and the event loop would sit idle until the batch ends.
        self.useful_batch = 8 if device == "cpu" else sys.maxsize
        self._on_half_the_cores = int8
        self.backbone: Backbone = self._backbone(folder, int8)

        file, prompted = folder / "tokenizer.json", any(self._prompts.values())
        light = int8 and file.exists() and not prompted  # A prompt may hold added tokens.
        pieces = self._kept("pieces", partial(unigram_arrays, file)) if light else None
        self._tokenizer: Any = Unigram(pieces) if pieces else _tokenizer(folder)
        frame: Any = self._tokenizer.frame if pieces else self._tokenizer
        stated = _config(folder / "sentence_bert_config.json").get("max_seq_length")
        positions = read_json(folder / "config.json").get("max_position_embeddings", _MAX_WINDOW)
        added = frame.get_added_tokens_decoder().values()
        self._controls = re.compile("|".join(re.escape(token.content) for token in added) or "$^")
        frame.no_padding()
        frame.enable_truncation(min(stated or _MAX_WINDOW, positions, _MAX_WINDOW))
        self._maxsim = MaxSimPooling(**self._kept("maxsim", self._pooling_arrays))

    @classmethod
    def load(cls, name: str, device: str, *, int8: bool = False) -> Self:
        folder = model_folder(name, encoder=True)
        try:
            return cls(folder, device, int8)
        except Exception as error:  # transformers' loading errors have no common base.
            cause = str(error).strip().partition("\n")[0]
            raise ModelError(f"encoder {name}: {cause}") from error

    def passage(self, text: str, *, query: bool, in_bulk: bool = False) -> Passage:
        """A query is something a speaker says; anything else is a document."""
        names = ["query"] if query else ["document", "passage"]
        prompt = next((self._prompts[name] for name in names if name in self._prompts), "")
        # A space keeps a control token in a user's text from being one.
        controls = (found.start() + 1 for found in self._controls.finditer(text))
        spaced = Aligned.of(text).edited((at, at, " ") for at in controls if text)
        first = self._tokenizer.encode(prompt + spaced.text)
        windows = []
        for part in (first, *first.overflowing):
            own = [at for at, (_, end) in enumerate(part.offsets) if end > len(prompt)]
            ids = tuple(part.ids) or (0,)
            places = range(own[0], own[-1] + 1) if own else range(len(ids))
            spans = tuple(
                spaced.source(max(start - len(prompt), 0), end - len(prompt))
                for start, end in part.offsets[places.start : places.stop]
            )
            windows.append(Window(ids, places, spans))
        return Passage(tuple(windows), in_bulk)

    def encode(self, passages: Sequence[Passage]) -> list[Embedding]:
        half = len(passages) // 2
        if not (self._on_half_the_cores and half and all(each.in_bulk for each in passages)):
            return self._encoded(passages)
        with ThreadPoolExecutor(1) as other_cores:
            rest = other_cores.submit(self._encoded, passages[half:])
            return self._encoded(passages[:half]) + rest.result()

    def _encoded(self, passages: Sequence[Passage]) -> list[Embedding]:
        owned = [(w, owner) for owner, passage in enumerate(passages) for w in passage.windows]
        owned.sort(key=lambda pair: len(pair[0].ids))
        pooled, states = self._run([window for window, _ in owned])

        def merged(rows: Iterable[Vectors]) -> Vectors:
            parts = [row * len(window.text) for row, (window, _) in zip(rows, owned, strict=True)]
            sums = np.zeros((len(passages), len(parts[0])), np.float32)
            for part, (_, owner) in zip(parts, owned, strict=True):
                sums[owner] += part
            return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-12))

        states_of = {window: own for (window, _), own in zip(owned, states, strict=True)}
        tokens = [_tokens(passage, states_of) for passage in passages]
        return list(map(Embedding, merged(pooled), merged(self._maxsim(states)), tokens))

    def _kept(self, name: str, make: Callable[[], Arrays]) -> Arrays:
        return user_cache().made(key_of(self.fingerprint, name), make)

    def _backbone(self, folder: Path, int8: bool) -> Backbone:
        """Each imports a large library that the other does without."""
        if int8:
            from skillyard_server.models.int8_bert import Int8Bert

            return Int8Bert(folder, self._kept)
        from skillyard_server.models.backbone import PlainBackbone

        return PlainBackbone(folder, self.device)

    def _pooling_arrays(self) -> Arrays:
        sample = [self.passage(text, query=True).windows[0] for text in background()]
        _, states = self._run(sorted(sample, key=lambda window: len(window.ids)))
        return pooling_for(np.concatenate(states))

    def _run(self, windows: Sequence[Window]) -> tuple[list[Vectors], list[Vectors]]:
        """For each window, its pooled vector, and its text's own states for MaxSim."""
        ends = np.cumsum([len(window.ids) for window in windows])[:-1]
        final, middle = (np.split(s, ends) for s in self.backbone([w.ids for w in windows]))
        pool, pooled, states = _POOLINGS[self._pooling], [], []
        for window, last, inner in zip(windows, final, middle, strict=True):
            whole = self._pools_prompt or self._pooling == "cls"
            pooled.append(pool(last if whole else last[window.text.start :]))
            states.append(inner[window.text.start : window.text.stop])
        return pooled, states


def _tokens(passage: Passage, states: Mapping[Window, Vectors]) -> Tokens | None:
    spans = [span for window in passage.windows for span in window.spans]
    if not 0 < len(spans) <= _MAX_TOKENS_KEPT:
        return None
    return Tokens(spans, np.concatenate([states[w] for w in passage.windows], dtype=np.float16))


def _fingerprint(folder: Path, device: str, int8: bool) -> str:
    """Files are known by their size and times, since reading them would take a second."""
    paths = sorted(path for pattern in ("*", "*/*.json") for path in folder.resolve().glob(pattern))
    stats = {path: path.stat() for path in paths if path.is_file()}
    files = [(path, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for path, s in stats.items()]
    libraries = ["tokenizers", *(["onnxruntime"] if int8 else ["torch", "transformers"])]
    return key_of(code_of(__package__), files, device, [*map(version, libraries)])


def _tokenizer(folder: Path) -> Any:
    if (folder / "tokenizer.json").exists():
        return Tokenizer.from_file(str(folder / "tokenizer.json"))
    from transformers import AutoTokenizer  # Slow to import. It converts the older formats.

    tokenizer = AutoTokenizer.from_pretrained(folder).backend_tokenizer
    # Half of a list of words is still a list of words.
    known, rows = tokenizer.get_vocab_size(), read_json(folder / "config.json")["vocab_size"]
    if known <= rows - _MAX_SPARE_ROWS:
        raise ValueError(f"it has no tokenizer.json, and only {known} of its {rows} tokens")
    return tokenizer


def _pooling(folder: Path) -> tuple[str, bool]:
    """The pooling's name, and whether it takes in the prompt. A bare model gets the mean."""
    config: dict[str, Any] = {}
    for module in _config(folder / "modules.json"):
        kind = module["type"].rpartition(".")[2]
        if kind == "Pooling":
            config = read_json(folder / module["path"] / "config.json")
        elif kind not in ("Transformer", "Normalize"):
            raise ValueError(f"its {kind} module is not supported")
    flags = [key for key, on in config.items() if key.startswith("pooling_mode_") and on]
    name = config.get("pooling_mode") or "+".join(_POOLING_FLAGS.get(f, f) for f in flags) or "mean"
    if name not in _POOLINGS:
        raise ValueError(f"its pooling ({name}) is not supported")
    return name, config.get("include_prompt", True)


def _config(path: Path) -> Any:
    return whole_json(path) if path.exists() else {}
