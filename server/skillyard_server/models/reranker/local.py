"""The `Reranker` in this process: pointwise or listwise, through the language model's queue."""

import asyncio
from collections.abc import Iterator, Sequence
from typing import Any

from skillyard.errors import InvalidRequestError
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.models.hub import ModelError
from skillyard_server.models.interface import Scores
from skillyard_server.models.language_model import LanguageModel
from skillyard_server.models.queue import ModelQueue
from skillyard_server.models.reranker.listwise import ListedCard, ListJob, ListScorer
from skillyard_server.models.reranker.pointwise import CardPrefix, CardScorer, RerankJob
from skillyard_server.settings import Settings

TokenisedCard = CardPrefix | ListedCard


class LocalReranker:
    def __init__(
        self, model: LanguageModel, queue: ModelQueue, settings: Settings, cache_bytes: float
    ) -> None:
        self._queue, self._batch_tokens = queue, settings.batch_tokens
        self._pointwise = CardScorer(model, cache_bytes)
        self._listwise = ListScorer(model) if settings.rerank == "listwise" else None
        # On a CPU a hundred cards take minutes, and in a cascade many are never asked about.
        self._ahead = not self._listwise and (
            model.device.type != "cpu" or settings.rerank != "cascade"
        )
        self.cache = self._pointwise.cache

    def card(self, skill: Skill) -> TokenisedCard:
        """Its keys and values are computed by `prefill`, or when it is first scored."""
        return self._listwise.card(skill) if self._listwise else self._pointwise.prompt(skill)

    async def prefill(self, skill: Skill) -> TokenisedCard:
        try:
            card = self.card(skill)
            if self._ahead:
                await self._queue.submit(card, None)
        except (ValueError, InvalidRequestError) as error:
            raise ModelError(f"the card of {skill.id} cannot be served: {error}") from error
        return card

    async def score(self, text: str, cards: Sequence[Any], timeout: float | None = None) -> Scores:
        try:
            job = (self._listwise or self._pointwise).job(text, cards)
        except ValueError as error:
            raise InvalidRequestError(str(error)) from error
        if job.tokens > self._batch_tokens and len(cards) > 1 and not self._listwise:
            parts = await asyncio.gather(*(self.score(text, [one], timeout) for one in cards))
            return [signals for (signals,), _ in parts], max(size for _, size in parts)
        scores: Scores = await self._queue.submit(job, timeout, text)
        return scores

    def run(self, items: Sequence[object]) -> dict[type, Iterator[object]]:
        """On the queue's thread: the answers to its own items in a batch, by the item's type."""
        prompts = [item for item in items if isinstance(item, CardPrefix)]
        jobs = [item for item in items if isinstance(item, RerankJob)]
        lists = [item for item in items if isinstance(item, ListJob)]
        listed = self._listwise.score(lists) if self._listwise and lists else []
        return {
            CardPrefix: iter(self._pointwise.prefill(prompts)),
            RerankJob: ((signals, len(jobs)) for signals in self._pointwise.score(jobs)),
            ListJob: ((signals, len(lists)) for signals in listed),
        }
