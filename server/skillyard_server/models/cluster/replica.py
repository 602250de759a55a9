"""One copy of the models, behind batching queues of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cachetools import LRUCache

from skillyard.errors import SkillyardError
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.models.encoder import Embedding
from skillyard_server.models.hub import ModelError
from skillyard_server.models.local import CachedCard, Inference
from skillyard_server.ranking.rerank.ranker import Signals
from skillyard_server.settings import Settings

_CARDS = 50_000  # As tokens. Their keys and values have a budget of their own.


@dataclass(frozen=True)
class SentCard:
    """A card travels with each request, so no replica can be behind a publish."""

    skill: bytes
    shortened: bool = False

    def without_last_example(self) -> "SentCard":
        return SentCard(self.skill, shortened=True)


class Replica:
    """It keeps nothing but caches, so any request can be made again on another."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self._inference = Inference.load(Settings(**settings))
        self._cards = LRUCache[bytes, CachedCard](_CARDS)

    async def __call__(self, method: str, *arguments: Any) -> Any:
        """An error of ours is returned, since Ray would wrap it and log it as a crash."""
        try:
            return await getattr(self, f"_{method}")(*arguments)
        except SkillyardError as error:
            return error.refusal
        except ModelError as error:
            return error

    async def _about(self) -> tuple[str, bool, bool]:
        return self._inference.name, self._inference.has_model, self._inference.on_gpu

    async def _embed(self, text: str, query: bool, timeout: float | None) -> Embedding:
        return await self._inference.embed(text, timeout, query=query)

    async def _prefill(self, card: SentCard, _: float | None) -> None:
        await self._inference.prefill(Skill.FromString(card.skill))

    async def _judge(
        self, text: str, cards: Sequence[SentCard], timeout: float | None
    ) -> tuple[list[Signals], int]:
        prefixes = {str(number): self._tokenised(card) for number, card in enumerate(cards)}
        signals: dict[str, Signals] = {number: {} for number in prefixes}
        batch_size = await self._inference.judge_into(signals, text, prefixes, timeout)
        return list(signals.values()), batch_size

    async def _generate(self, message: str, grammar: str, timeout: float) -> str:
        assert self._inference.generate
        return await self._inference.generate(message, grammar, timeout)

    def _tokenised(self, card: SentCard) -> CachedCard:
        if (cached := self._cards.get(card.skill)) is None:
            cached = self._inference.card(Skill.FromString(card.skill))
            self._cards[card.skill] = cached
        return cached.without_last_example() if card.shortened else cached
