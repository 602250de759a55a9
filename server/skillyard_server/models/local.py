"""Loads the models into this process. Each is reached only through its batching queue.

torch takes seconds to import, so it is imported only for a GPU or a model that needs it.
"""

import asyncio
import contextlib
import logging
import math
from collections.abc import Callable, Sequence
from concurrent.futures import InvalidStateError
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from skillyard_batching import QueueStats
from skillyard_server.models.encoder import SentenceEncoder
from skillyard_server.models.hub import located
from skillyard_server.models.interface import Embedding, Models
from skillyard_server.models.names import CPU_ENCODER
from skillyard_server.models.profile import choose_profile
from skillyard_server.models.queue import ModelQueue
from skillyard_server.settings import Settings

if TYPE_CHECKING:
    from skillyard_server.models.generation.generator import LocalGenerator
    from skillyard_server.models.language_model import LanguageModel
    from skillyard_server.models.reranker.local import LocalReranker

log = logging.getLogger("skillyard")


class LocalEncoder:
    def __init__(self, model: SentenceEncoder, queue: ModelQueue) -> None:
        self._model, self._queue = model, queue

    async def embed(
        self, text: str, timeout: float | None = None, *, query: bool = True
    ) -> Embedding:
        passage = self._model.passage(text, query=query, in_bulk=timeout is None)
        embedding: Embedding = await self._queue.submit(passage, timeout, text)
        return embedding


class LocalModels(Models):
    def __init__(
        self,
        encoder: SentenceEncoder,
        model: "LanguageModel | None",
        name: str,
        settings: Settings,
        cache_bytes: float = math.inf,
    ) -> None:
        queue = ModelQueue(partial(self._watched, encoder.encode), settings, encoder.useful_batch)
        on_gpu = encoder.device == "cuda"
        super().__init__(name, settings, on_gpu, LocalEncoder(encoder, queue))
        self.fingerprint = encoder.fingerprint
        self.encoder_model, self.language_model = encoder, model
        self._queues = {"encoder": queue}
        self.fast_paths: dict[str, str | None] = {}
        """For each that was tried, why it is off, or None."""
        self.reranker: LocalReranker | None = None
        self.generator: LocalGenerator | None = None
        if model:
            from skillyard_server.models.resident import ResidentModel

            resident = ResidentModel(model, self._watched, settings, cache_bytes)
            self._queues["model"] = resident.queue
            self.reranker, self.generator = resident.reranker, resident.generator
            self.card_lookups = self.reranker.cache.lookups

    @classmethod
    def load(cls, settings: Settings) -> Self:
        profile = choose_profile(settings)
        if profile.plan:
            log.info("memory plan, %s", profile.plan)
        if profile.device == "cuda":
            from skillyard_server.models.cuda import avoid_cudnn_attention

            avoid_cudnn_attention()
        model, fast_paths = None, dict[str, str | None]()
        if profile.model:
            from skillyard_server.models.resident import load_model

            model, fast_paths = load_model(profile.model, profile.device, settings)
        measured = profile.encoder == CPU_ENCODER and profile.device == "cpu"
        int8 = measured if settings.int8 is None else settings.int8
        encoder = SentenceEncoder.load(
            located(profile.encoder, settings.models_dir), profile.device, int8=int8
        )
        if profile.device == "cuda" and settings.kernels:
            from skillyard_server.models.backbone import PlainBackbone
            from skillyard_server.models.selfcheck import accelerate_encoder

            if isinstance(encoder.backbone, PlainBackbone):
                fast_paths |= accelerate_encoder(encoder.backbone)
        name = f"{profile}, {settings.rerank}" if model else str(profile)
        if encoder.instructed:  # What was fitted under the stock instruction does not hold.
            name += ", with an instruction"
        models = cls(encoder, model, name, settings, profile.plan.cards if profile.plan else 0)
        models.fast_paths = fast_paths
        return models

    @property
    def stats(self) -> dict[str, QueueStats]:
        return {name: queue.batches.stats for name, queue in self._queues.items()}

    def check_room(self, timeout: float) -> None:
        self._queues["encoder"].check_room(timeout)
        if self.language_model and not self.cascades:
            self._queues["model"].check_room(timeout)

    async def close(self) -> None:
        await asyncio.gather(*(queue.batches.close() for queue in self._queues.values()))
        if self.reranker and self.generator:
            self.reranker.cache.clear()
            self.generator.contexts.clear()

    def _watched(
        self, work: Callable[[Sequence[Any]], Sequence[Any]], items: Sequence[Any]
    ) -> Sequence[Any]:
        try:
            return work(items)
        except Exception:
            if self.on_gpu:
                self._test_the_gpu()
            raise

    def _test_the_gpu(self) -> None:
        from skillyard_server.models.cuda import sticky_error

        if cause := sticky_error():
            with contextlib.suppress(InvalidStateError):  # An earlier batch has reported it.
                self.failure.set_result(f"the GPU needs a new process after this: {cause}")
