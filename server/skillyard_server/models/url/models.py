"""An encoder that runs here or on Ray, with the language model at a URL."""

import asyncio

from skillyard_batching import QueueStats
from skillyard_server.models.interface import Models
from skillyard_server.models.url.chat import ChatClient
from skillyard_server.models.url.generator import UrlGenerator
from skillyard_server.models.url.reranker import UrlReranker
from skillyard_server.settings import Settings


class UrlModels(Models):
    """No sentence is refused for the language model's queues: it is routed without the model."""

    def __init__(self, encoding: Models, settings: Settings) -> None:
        name = f"{encoding.name} and {settings.model} at {settings.model_address}"
        self._encoding, self._client = encoding, ChatClient(settings)
        reranker = UrlReranker(self._client, settings)
        generator = UrlGenerator(self._client, settings, reranker.sender.breaker)
        self._senders = {"model": reranker.sender, "generator": generator.sender}
        super().__init__(
            f"{name}, {settings.rerank}",
            settings,
            encoding.on_gpu,
            encoding.encoder,
            reranker,
            generator,
            failure=encoding.failure,
            fingerprint=encoding.fingerprint,
        )

    async def probe(self) -> None:
        """So that the first request is not the one to find the server gone."""
        await self._senders["model"].probe()

    @property
    def stats(self) -> dict[str, QueueStats]:
        own = {name: sender.queue.batches.stats for name, sender in self._senders.items()}
        return self._encoding.stats | own

    def check_room(self, timeout: float) -> None:
        self._encoding.check_room(timeout)

    async def close(self) -> None:
        await asyncio.gather(*(sender.close() for sender in self._senders.values()))
        await self._client.close()
        await self._encoding.close()
