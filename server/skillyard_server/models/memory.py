"""What a language model will need, worked out before it is loaded."""

from dataclasses import dataclass
from pathlib import Path

from skillyard_server.models.files import SECOND_COPY
from skillyard_server.settings import Settings

GB = 1e9
LOGIT_ROWS = 256  # States whose logits exist at a time.
_RUNTIME = 1 * GB  # CUDA's context and workspaces, and the allocator's slack.
# With fewer than 40 cards cached, most requests would compute theirs again.
_FEWEST_CARD_TOKENS = 40 * 200


@dataclass(frozen=True)
class MemoryPlan:
    """In bytes. The cards get what the rest leaves."""

    budget: float
    weights: float
    activations: float
    generation: float
    token: int
    """Keys and values."""

    @property
    def cards(self) -> float:
        return _FEWEST_CARD_TOKENS * self.token + max(self.budget - self.needed, 0)

    @property
    def needed(self) -> float:
        fixed = self.weights + self.activations + self.generation + _RUNTIME
        return fixed + _FEWEST_CARD_TOKENS * self.token

    def __str__(self) -> str:
        parts = {
            "weights": self.weights,
            "activations": self.activations,
            "generation": self.generation,
            "runtime": _RUNTIME,
            "card cache": self.cards,
        }
        listed = ", ".join(f"{name} {size / GB:.1f}" for name, size in parts.items())
        return f"{self.budget / GB:.1f} GB: {listed} ({self.cards // self.token:,.0f} tokens)"


def plan_memory(
    model: Path, encoder: Path, settings: Settings, budget: float, itemsize: int
) -> MemoryPlan:
    """`itemsize` is that of the precision in which the model computes."""
    from skillyard_server.models.config import head_size, read_config  # It imports transformers.

    config = read_config(model)
    hidden, inner = config.hidden_size, config.intermediate_size
    token = config.num_hidden_layers * 2 * config.num_key_value_heads * head_size(config) * itemsize
    # A token in a pass has its new keys and values, its residual stream and its widest layer.
    per_token = token + 4 * 4 * hidden + 3 * inner * itemsize
    logits = LOGIT_ROWS * config.vocab_size * (itemsize + 2 * 4)  # Widened, and normalised.
    files = (file for folder in (model, encoder) for file in folder.glob("*.safetensors"))
    return MemoryPlan(
        budget=budget,
        weights=sum(file.stat().st_size for file in files if not file.match(SECOND_COPY)),
        activations=settings.batch_tokens * per_token + 2 * hidden * inner * itemsize + logits,
        # A step copies its sequence, so the old and the new are both held for a moment.
        generation=2 * settings.sequences * settings.sequence_tokens * token,
        token=token,
    )
