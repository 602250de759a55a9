"""The encoder, reranker and generator as their callers see them. This imports no model library.

A `timeout` of None marks start-up work, which waits its turn behind requests.
"""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from skillyard_batching import QueueStats
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.settings import Settings

MAX_CANDIDATES = 20
# Of the time that a request has left, for one call of the language model. The rest is kept for
# going on without it.
TIME_SHARE = 0.5
LONG_TEXT = 200  # Characters. A longer text waits behind short ones.
# The queues that have served the turn in hand. A turn may rank many parts of its sentence. It waits
# and may be refused only for the first, or a busy server would drop work that is half done.
SERVED_BY = ContextVar[set[object]]("served_by")

Vectors = NDArray[np.float32]
Rows = Sequence[Sequence[int]]  # Of token ids.
Signals = dict[str, float]
Schema = dict[str, Any]  # A JSON Schema.
# On a string's schema: the pieces, in order, of which it should be a run. A model at a URL is not
# held to that.
COPIED_FROM = "x-copied-from"
# The signals for each card, and how many requests shared the pass.
Scores = tuple[list[Signals], int]


@dataclass(frozen=True)
class Tokens:
    spans: Sequence[tuple[int, int]]
    states: NDArray[np.float16]
    """[tokens, features], of the layers in `maxsim_layers`."""


@dataclass(frozen=True)
class Embedding:
    """Two unit vectors from one pass: the encoder's own, and the MaxSim one of the tokens."""

    sentence: Vectors
    maxsim: Vectors
    tokens: Tokens | None = None
    """For the tagger. None for a long text, and where many embeddings are kept."""


class CardHandle(Protocol):
    def without_last_example(self) -> "CardHandle": ...


class Encoder(Protocol):
    async def embed(
        self, text: str, timeout: float | None = None, *, query: bool = True
    ) -> Embedding: ...


class Reranker(Protocol):
    async def prefill(self, skill: Skill) -> CardHandle: ...

    async def score(self, text: str, cards: Sequence[Any], timeout: float | None = None) -> Scores:
        """`cards` are from this reranker's `prefill`."""


@dataclass(frozen=True)
class Prompt:
    context: tuple[str, ...]
    """The parts that other prompts begin with too, the commonest first. They may be cached."""
    message: str
    schema: Schema
    least_chance: float = 0.0
    """The answer may break off where the model finds it less likely than this."""

    @property
    def text(self) -> str:
        return "".join(self.context) + self.message


@dataclass(frozen=True)
class Generated:
    text: str
    chances: Sequence[tuple[int, float]] | None = None
    """Where in the text each chosen token ends, and its probability; None from a URL."""


class Generator(Protocol):
    async def __call__(self, prompt: Prompt, timeout: float) -> Generated:
        """The model's greedy answer, in JSON that fits the schema."""


@dataclass
class Models:
    """What a server runs. Queues and caches are reported only by models in this process."""

    name: str
    settings: Settings
    on_gpu: bool
    encoder: Encoder
    reranker: Reranker | None = None
    generator: Generator | None = None
    card_lookups: Counter[str] = field(default_factory=Counter)
    failure: Future[str] = field(default_factory=Future)
    """Gets the cause, from any thread, once only a new process could run these models again."""
    fingerprint: str = ""
    """It changes whenever the encoder's embeddings could. Empty if its files are elsewhere."""

    @property
    def at_once(self) -> int:
        """How many items a long job may keep in flight."""
        return min(2 * self.settings.batch_items, self.settings.queue_length)

    @property
    def cascades(self) -> bool:
        """Whether the reranker is left out when the encoder is sure enough to act."""
        return self.settings.rerank == "cascade"

    @property
    def stats(self) -> dict[str, QueueStats]:
        return {}

    def check_room(self, timeout: float) -> None:
        """Raises OverloadedError if a new sentence would be refused further on."""

    async def close(self) -> None:
        """Models in other processes go on."""
