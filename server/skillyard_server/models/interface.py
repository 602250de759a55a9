"""What routing needs of the models, wherever they run."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, Protocol

import skillyard_batching as batching
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.arguments.completion.completer import Completer
from skillyard_server.models.encoder import Embedding
from skillyard_server.ranking.rerank.ranker import Signals


class CardHandle(Protocol):
    def without_last_example(self) -> "CardHandle": ...


class Models(Protocol):
    """A `timeout` of None marks start-up work, which waits its turn behind requests."""

    name: str
    at_once: int
    """How many items a long job may keep in flight."""
    cascades: bool
    complete: Completer | None

    @property
    def has_model(self) -> bool: ...

    @property
    def on_gpu(self) -> bool: ...

    @property
    def stats(self) -> dict[str, batching.QueueStats]: ...

    @property
    def card_lookups(self) -> Counter[str]: ...

    def check_room(self, timeout: float) -> None:
        """Raises OverloadedError if a new sentence would be refused further on."""

    async def close(self) -> None: ...

    async def embed(
        self, text: str, timeout: float | None = None, *, query: bool = True
    ) -> Embedding: ...

    async def prefill(self, skill: Skill) -> CardHandle: ...

    async def judge_into(
        self,
        signals: Mapping[str, Signals],
        text: str,
        prefixes: Mapping[str, Any],
        timeout: float | None = None,
    ) -> int:
        """Add the model's signals to each candidate's. Returns the requests in its batch."""
