"""One copy of the models, behind batching queues of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cachetools import LRUCache

from skillyard.errors import SkillyardError
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.models.hub import ModelError
from skillyard_server.models.interface import Embedding, Generated, Prompt, Scores
from skillyard_server.models.local import LocalModels
from skillyard_server.models.reranker.local import TokenisedCard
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
        self._models = LocalModels.load(Settings(**settings))
        self._cards = LRUCache[bytes, TokenisedCard](_CARDS)

    async def __call__(self, method: str, *arguments: Any) -> Any:
        """An error of ours is returned, since Ray would wrap it and log it as a crash."""
        try:
            return await getattr(self, f"_{method}")(*arguments)
        except SkillyardError as error:
            return error.refusal
        except ModelError as error:
            return error

    async def check_health(self) -> None:
        """Ray calls this, and replaces a replica in which it keeps raising."""
        if self._models.failure.done():
            raise ModelError(self._models.failure.result())

    async def _about(self) -> tuple[str, bool, bool]:
        return self._models.name, self._models.reranker is not None, self._models.on_gpu

    async def _embed(self, text: str, query: bool, timeout: float | None) -> Embedding:
        return await self._models.encoder.embed(text, timeout, query=query)

    async def _prefill(self, card: SentCard, _: float | None) -> None:
        assert self._models.reranker
        await self._models.reranker.prefill(Skill.FromString(card.skill))

    async def _score(self, text: str, cards: Sequence[SentCard], timeout: float | None) -> Scores:
        assert self._models.reranker
        return await self._models.reranker.score(text, [*map(self._tokenised, cards)], timeout)

    async def _generate(self, prompt: Prompt, timeout: float) -> Generated:
        assert self._models.generator
        return await self._models.generator(prompt, timeout)

    def _tokenised(self, card: SentCard) -> TokenisedCard:
        assert self._models.reranker
        if (cached := self._cards.get(card.skill)) is None:
            cached = self._models.reranker.card(Skill.FromString(card.skill))
            self._cards[card.skill] = cached
        return cached.without_last_example() if card.shortened else cached
