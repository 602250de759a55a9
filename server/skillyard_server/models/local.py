"""Loads the models into this process. Each is reached only through its batching queue."""

import asyncio
import contextlib
import logging
import math
from collections.abc import Callable, Sequence
from concurrent.futures import InvalidStateError
from functools import partial
from typing import Any, Self

import torch
import transformers
from huggingface_hub.utils.tqdm import enable_progress_bars

from skillyard_batching import QueueStats
from skillyard_server.models.backbone import PlainBackbone
from skillyard_server.models.cuda import sticky_error
from skillyard_server.models.encoder import SentenceEncoder
from skillyard_server.models.generation.generator import LocalGenerator
from skillyard_server.models.generation.step import Step, run_steps
from skillyard_server.models.hub import located
from skillyard_server.models.integer.switch import leave_the_cores_to_the_graph, use_integers
from skillyard_server.models.interface import Embedding, Models
from skillyard_server.models.language_model import LanguageModel
from skillyard_server.models.names import CPU_ENCODER
from skillyard_server.models.profile import choose_profile
from skillyard_server.models.queue import ModelQueue
from skillyard_server.models.reranker.local import LocalReranker
from skillyard_server.models.selfcheck import accelerate, accelerate_encoder
from skillyard_server.settings import Settings

log = logging.getLogger("skillyard")

# A generated token reads all the weights. Counted as one, it would make the queue expect that of
# every token, and refuse the reranks that come next.
_STEP = 32
_CONTEXTS = 0.15  # Of the cache, for the prompts that fill arguments. The cards have the rest.


class LocalEncoder:
    def __init__(self, model: SentenceEncoder, queue: ModelQueue) -> None:
        self._model, self._queue = model, queue

    async def embed(
        self, text: str, timeout: float | None = None, *, query: bool = True
    ) -> Embedding:
        passage = self._model.passage(text, query=query)
        embedding: Embedding = await self._queue.submit(passage, timeout, text)
        return embedding


class LocalModels(Models):
    """The reranker and the generator share one language model, and its queue."""

    def __init__(
        self,
        encoder: SentenceEncoder,
        model: LanguageModel | None,
        name: str,
        settings: Settings,
        cache_bytes: float = math.inf,
    ) -> None:
        queue = ModelQueue(partial(self._watched, encoder.encode), settings, encoder.useful_batch)
        on_gpu = encoder.device.type == "cuda"
        super().__init__(name, settings, on_gpu, LocalEncoder(encoder, queue))
        self.encoder_model, self.language_model = encoder, model
        self._queues = {"encoder": queue}
        self.fast_paths: dict[str, str | None] = {}
        """For each that was tried, why it is off, or None."""
        self.reranker: LocalReranker | None = None
        self.generator: LocalGenerator | None = None
        if model:
            queue = ModelQueue(
                partial(self._watched, self._run_model), settings, least_tokens=_STEP
            )
            self._queues["model"] = queue
            self.generator = LocalGenerator(model, queue.submit, settings, _CONTEXTS * cache_bytes)
            self.reranker = LocalReranker(model, queue, settings, (1 - _CONTEXTS) * cache_bytes)
            self.card_lookups = self.reranker.cache.lookups

    @classmethod
    def load(cls, settings: Settings) -> Self:
        transformers.logging.disable_progress_bar()
        enable_progress_bars()  # The line above turns off those of downloads too.
        profile = choose_profile(settings)
        if profile.plan:
            log.info("memory plan, %s", profile.plan)
        if profile.device.type == "cuda":
            # An H100 prefers cuDNN's attention, which builds a plan for each new shape of batch.
            torch.backends.cuda.enable_cudnn_sdp(False)
        fast = profile.device.type == "cuda" and settings.kernels
        model = None
        if profile.model:
            model = LanguageModel.load(located(profile.model, settings.models_dir), profile.device)
        fast_paths = accelerate(model) if model and fast else {}
        if model and model.quantization and settings.kernels and profile.device.type == "cpu":
            use_integers(model)
        measured = profile.encoder == CPU_ENCODER and profile.device.type == "cpu"
        int8 = measured if settings.int8 is None else settings.int8
        encoder = SentenceEncoder.load(
            located(profile.encoder, settings.models_dir), profile.device, int8=int8
        )
        if fast and isinstance(encoder.backbone, PlainBackbone):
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
            if self.on_gpu and (cause := sticky_error()):
                with contextlib.suppress(InvalidStateError):  # An earlier batch has reported it.
                    self.failure.set_result(f"the GPU needs a new process after this: {cause}")
            raise

    def _run_model(self, items: Sequence[object]) -> list[object]:
        assert self.language_model
        assert self.reranker
        leave_the_cores_to_the_graph(self.language_model)
        stepped = run_steps(self.language_model, [item for item in items if isinstance(item, Step)])
        answers = self.reranker.run(items) | {Step: iter(stepped)}
        return [next(answers[type(item)]) for item in items]
