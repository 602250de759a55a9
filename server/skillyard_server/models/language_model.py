"""A causal language model, resident on one device."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

import torch
from torch import Tensor
from torch.nn import functional

from skillyard_server.models.attention import Segment
from skillyard_server.models.checkpoint import Checkpoint
from skillyard_server.models.config import read_config, read_quantization, sliding_window
from skillyard_server.models.decoder import Decoder
from skillyard_server.models.hub import ModelError, model_folder
from skillyard_server.models.memory import LOGIT_ROWS
from skillyard_server.models.tokenizer import ChatTokenizer
from skillyard_server.models.weights import DenseLinear, Linear, WeightLoader

Forward = Callable[[Sequence[Segment], bool], tuple[Tensor, Tensor | None]]
Head = Callable[[Tensor], Tensor]

_VOCABULARY_BLOCK = 8192  # Rows of the output layer that are unpacked or widened at a time.
_CPU_VOCABULARY_BLOCK = 1024  # So that its logits are still in the cache when they are summed.


class LanguageModel:
    @classmethod
    def load(cls, name: str, device: torch.device, dtype: torch.dtype | None = None) -> Self:
        """Load a hub model or a folder, or raise `ModelError`.

        `dtype` is float32 on a CPU and bfloat16 elsewhere, unless given. It is not float16
        because some models' activations pass 65504.
        """
        folder = model_folder(name)
        if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
            raise ModelError(f"model {name}: PyTorch finds no device {device}")
        dtype = dtype or (torch.float32 if device.type == "cpu" else torch.bfloat16)
        try:
            return cls(name, folder, device, dtype)
        except ModelError as error:
            reason = " ".join(str(error).split())  # A library's own words may span lines.
            raise ModelError(f"model {name}: {reason}") from error
        except (torch.OutOfMemoryError, MemoryError) as error:
            raise ModelError(f"model {name}: it does not fit in the memory of {device}") from error

    def __init__(self, name: str, folder: Path, device: torch.device, dtype: torch.dtype) -> None:
        self.name, self.folder, self.device, self.dtype = name, folder, device, dtype
        config = read_config(folder)
        self.quantization = read_quantization(folder)
        weights = WeightLoader(Checkpoint(folder), self.quantization, device, dtype)

        self.tokenizer = ChatTokenizer(folder)
        self.vocabulary: int = config.vocab_size
        if self.tokenizer.size > self.vocabulary:
            raise ModelError(
                f"its tokenizer has {self.tokenizer.size} tokens, "
                f"but its weights cover only {self.vocabulary}"
            )

        # Attention here has no window, which is exact for a prompt that fits inside the model's.
        window, positions = sliding_window(config), config.max_position_embeddings
        self.context: int = min(window or positions, positions)
        self._limit = "sliding window" if self.context < positions else "context"

        layers = config.num_hidden_layers
        if f"model.layers.{layers}.input_layernorm.weight" in weights.checkpoint:
            raise ModelError(f"its weights hold more layers than the {layers} in config.json")
        self.decoder = Decoder(config, weights)
        self.forward: Forward = self.decoder  # Or a fast path that has passed its check.
        self.all_logits: Head = self._plain_logits
        self.head: Linear
        if config.tie_word_embeddings and "lm_head.qweight" not in weights.checkpoint:
            self.head = DenseLinear(self.decoder.embedding, None)
        else:
            self.head = weights.head("lm_head", self.vocabulary, config.hidden_size)

    def check_fits(self, what: str, tokens: int) -> None:
        if tokens > self.context:
            raise ValueError(
                f"{what} would take {tokens} tokens, "
                f"but the model's {self._limit} holds {self.context}"
            )

    def keys_values(self, prompts: Sequence[Sequence[int]]) -> list[Tensor]:
        """Run the prompts in one pass, and return for each what a `Segment` takes as `past`."""
        return self.extend([Segment(ids) for ids in prompts])[1]

    @torch.inference_mode()
    def extend(self, segments: Sequence[Segment]) -> tuple[Tensor, list[Tensor]]:
        """Return `states`, and for each segment a new `past` that ends with its tokens."""
        states, kept = self.forward(segments, True)
        assert kept is not None
        added = kept.split([len(s.ids) for s in segments], dim=1)
        return states, [
            torch.cat([new] if s.past is None else [s.past, new], dim=1)
            for s, new in zip(segments, added, strict=True)
        ]

    @torch.inference_mode()
    def states(self, segments: Sequence[Segment]) -> Tensor:
        """Run the segments in one pass: float32 [all their tokens, in order, hidden size]."""
        return self.forward(segments, False)[0]

    @torch.inference_mode()
    def logits(self, states: Tensor, tokens: Tensor) -> Tensor:
        """The logits of a few tokens, computed in float32: [states, tokens]."""
        return self.head(states, tokens)

    @torch.inference_mode()
    def best_tokens(self, states: Tensor, allowed: Tensor) -> tuple[Tensor, Tensor]:
        """Each state's best next token among those `allowed` [states, vocabulary], and its
        probability among all."""
        # Not even a model that has overflowed may pick a token that is not allowed.
        logits = self.all_logits(states).float().nan_to_num()
        best, tokens = logits.masked_fill(~allowed, -torch.inf).max(dim=1)
        return tokens, (best - logits.logsumexp(dim=1)).exp()

    @torch.inference_mode()
    def log_probabilities(self, states: Tensor, targets: Tensor) -> Tensor:
        """How likely each state is to be followed by its target token: float32 [states]."""
        if self.device.type == "cpu" and self.all_logits == self._plain_logits:
            return self._log_probabilities_by_block(states, targets)
        parts = zip(states.split(LOGIT_ROWS), targets.split(LOGIT_ROWS), strict=True)
        losses = [
            functional.cross_entropy(self.all_logits(rows).float(), own, reduction="none")
            for rows, own in parts
        ]
        return -torch.cat(losses)

    def _log_probabilities_by_block(self, states: Tensor, targets: Tensor) -> Tensor:
        """On a CPU, a trip through memory for all the logits costs as much as their product."""
        x, size = states.to(self.dtype), _CPU_VOCABULARY_BLOCK
        blocks, columns = targets // size, targets[:, None] % size
        chosen, total = torch.zeros(len(x)), torch.full((len(x),), -torch.inf)
        for block, first in enumerate(range(0, self.vocabulary, size)):
            logits = self.head(x, slice(first, first + size)).float()
            own = logits.gather(1, columns.clamp(max=logits.shape[1] - 1))[:, 0]
            chosen = own.where(blocks == block, chosen)
            total = total.logaddexp(logits.logsumexp(dim=1))
        return chosen - total

    def _plain_logits(self, states: Tensor) -> Tensor:
        x, firsts = states.to(self.dtype), range(0, self.vocabulary, _VOCABULARY_BLOCK)
        return torch.cat([self.head(x, slice(i, i + _VOCABULARY_BLOCK)) for i in firsts], dim=1)
