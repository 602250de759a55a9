"""Lets many releases share one encoder pass over each text."""

import asyncio

from skillyard_server.models.interface import Embedding, Encoder, Models
from skillyard_server.models.local import LocalModels
from skillyard_server.settings import Settings


class MemoisedEncoder:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._passes: dict[tuple[str, bool], asyncio.Task[Embedding]] = {}

    async def embed(
        self, text: str, timeout: float | None = None, *, query: bool = True
    ) -> Embedding:
        if (text, query) not in self._passes:
            embedding = self._encoder.embed(text, timeout, query=query)
            self._passes[text, query] = asyncio.create_task(embedding)
        return await self._passes[text, query]


def memoised_models(settings: Settings) -> Models:
    models = LocalModels.load(settings)
    models.encoder = MemoisedEncoder(models.encoder)
    return models
