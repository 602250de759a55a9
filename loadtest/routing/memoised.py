"""Lets many releases share one encoder pass over each text."""

import asyncio
from functools import cached_property

from skillyard_server.models.encoder import Embedding
from skillyard_server.models.local import Inference


class MemoisedInference(Inference):
    @cached_property
    def _passes(self) -> dict[tuple[str, bool], asyncio.Task[Embedding]]:
        return {}

    async def embed(
        self, text: str, timeout: float | None = None, *, query: bool = True
    ) -> Embedding:
        if (text, query) not in self._passes:
            embedding = super().embed(text, timeout, query=query)
            self._passes[text, query] = asyncio.create_task(embedding)
        return await self._passes[text, query]
