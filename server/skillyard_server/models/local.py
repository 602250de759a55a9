"""The resident models. Each is reached only through its batching queue."""

import asyncio
import contextlib
import logging
import math
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any, Self, TypeVar

import torch
import transformers
from huggingface_hub.utils.tqdm import enable_progress_bars

import skillyard_batching as batching
from skillyard import errors
from skillyard_batching import BatchQueue, Priority
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.arguments.completion.completer import Completer
from skillyard_server.models.backbone import PlainBackbone
from skillyard_server.models.encoder import Embedding, Encoder, Passage
from skillyard_server.models.generation.generator import Generator
from skillyard_server.models.generation.step import Step, Stepped, run_steps
from skillyard_server.models.hub import ModelError, located
from skillyard_server.models.language_model import LanguageModel
from skillyard_server.models.names import CPU_ENCODER
from skillyard_server.models.profile import choose_profile
from skillyard_server.models.reranker.listwise import ListedCard, ListJob, ListScorer
from skillyard_server.models.reranker.pointwise import CardPrefix, CardScorer, RerankJob
from skillyard_server.models.selfcheck import accelerate, accelerate_encoder
from skillyard_server.ranking.rerank.ranker import Signals
from skillyard_server.routing.long_texts import is_long
from skillyard_server.settings import Settings

log = logging.getLogger("skillyard")

ModelItem = CardPrefix | RerankJob | ListJob | Step
Item = TypeVar("Item", Passage, ModelItem)
Answer = TypeVar("Answer")

CachedCard = CardPrefix | ListedCard
# The signals for each card, and how many requests shared the pass.
Judgement = tuple[list[Signals], int]
ModelAnswer = CardPrefix | Judgement | Stepped

_NICENESS = 5


class Inference:
    """The models in this process."""

    def __init__(
        self,
        encoder: Encoder,
        model: LanguageModel | None,
        name: str,
        settings: Settings,
        cache_bytes: float = math.inf,
    ) -> None:
        self.name = name
        self.at_once = min(2 * settings.batch_items, settings.queue_length)
        self.encoder = encoder
        self.language_model = model
        self.generate = Generator(model, self._step, settings) if model else None
        self.complete: Completer | None = None
        if self.generate and settings.fill_arguments != "none":
            self.complete = Completer(self.generate, optional=settings.fill_arguments == "all")
        self._scorer = CardScorer(model, cache_bytes) if model else None
        self._lister = ListScorer(model) if model and settings.rerank == "listwise" else None
        self.cascades = settings.rerank == "cascade"
        self._batch_tokens = settings.batch_tokens
        self._encoder_queue = _queue(encoder.encode, settings, encoder.useful_batch)
        self._model_queue = _queue(self._run_model, settings)

    @classmethod
    def load(cls, settings: Settings) -> Self:
        transformers.logging.disable_progress_bar()
        enable_progress_bars()  # The line above turns off those of downloads too.
        profile = choose_profile(settings)
        if profile.plan:
            log.info("memory plan, %s", profile.plan)
        model = profile.model and LanguageModel.load(
            located(profile.model, settings.models_dir), profile.device
        )
        fast = profile.device.type == "cuda" and settings.kernels
        if model and fast:
            accelerate(model)
        measured = profile.encoder == CPU_ENCODER and profile.device.type == "cpu"
        int8 = measured if settings.int8 is None else settings.int8
        encoder = Encoder.load(
            located(profile.encoder, settings.models_dir), profile.device, int8=int8
        )
        if fast and isinstance(encoder.backbone, PlainBackbone):
            accelerate_encoder(encoder.backbone)
        name = f"{profile}, {settings.rerank}" if model else str(profile)
        return cls(
            encoder, model or None, name, settings, profile.plan.cards if profile.plan else 0
        )

    @property
    def has_model(self) -> bool:
        return self._scorer is not None

    @property
    def on_gpu(self) -> bool:
        return self.encoder.device.type == "cuda"

    @property
    def stats(self) -> dict[str, batching.QueueStats]:
        model = {"model": self._model_queue.stats} if self.has_model else {}
        return {"encoder": self._encoder_queue.stats} | model

    @property
    def card_lookups(self) -> Counter[str]:
        return self._scorer.cache.lookups if self._scorer else Counter()

    def check_room(self, timeout: float) -> None:
        with _translated():
            self._encoder_queue.check_room(timeout)
            if not self.cascades:
                self._model_queue.check_room(timeout)

    async def close(self) -> None:
        await asyncio.gather(self._encoder_queue.close(), self._model_queue.close())
        if self._scorer:
            self._scorer.cache.clear()

    async def embed(
        self, text: str, timeout: float | None = None, *, query: bool = True
    ) -> Embedding:
        passage = self.encoder.passage(text, query=query)
        return await _submit(self._encoder_queue, passage, timeout, long=is_long(text))

    def card(self, skill: Skill) -> CachedCard:
        """Only tokenised. Its keys and values are computed when it is first judged against."""
        return self._lister.card(skill) if self._lister else self._model.prompt(skill)

    async def prefill(self, skill: Skill) -> CachedCard:
        if self._lister:
            return self._lister.card(skill)
        try:
            prefix = await _submit(self._model_queue, self._model.prompt(skill), None)
        except (ValueError, errors.InvalidRequestError) as error:
            raise ModelError(f"the card of {skill.id} cannot be served: {error}") from error
        assert isinstance(prefix, CardPrefix)
        return prefix

    async def judge_into(
        self,
        signals: Mapping[str, Signals],
        text: str,
        prefixes: Mapping[str, CachedCard],
        timeout: float | None = None,
    ) -> int:
        judged, batch_size = await self._judge(text, [prefixes[s] for s in signals], timeout)
        for known, more in zip(signals.values(), judged, strict=True):
            known.update(more)
        return batch_size

    async def _judge(self, text: str, prefixes: Sequence[Any], timeout: float | None) -> Judgement:
        try:
            job = (self._lister or self._model).job(text, prefixes)
        except ValueError as error:
            raise errors.InvalidRequestError(str(error)) from error
        if job.tokens > self._batch_tokens and len(prefixes) > 1 and not self._lister:
            parts = await asyncio.gather(*(self._judge(text, [one], timeout) for one in prefixes))
            return [signals for (signals,), _ in parts], max(size for _, size in parts)
        judgement = await _submit(self._model_queue, job, timeout, long=is_long(text))
        assert isinstance(judgement, tuple)
        return judgement

    async def _step(self, step: Step, timeout: float) -> Stepped:
        stepped = await _submit(self._model_queue, step, timeout)
        assert isinstance(stepped, Stepped)
        return stepped

    @property
    def _model(self) -> CardScorer:
        if self._scorer is None:
            raise ModelError("no language model is loaded")
        return self._scorer

    def _run_model(self, items: Sequence[ModelItem]) -> list[ModelAnswer]:
        assert self.language_model
        steps = [item for item in items if isinstance(item, Step)]
        prompts = [item for item in items if isinstance(item, CardPrefix)]
        jobs = [item for item in items if isinstance(item, RerankJob)]
        lists = [item for item in items if isinstance(item, ListJob)]
        listed = self._lister.score(lists) if self._lister and lists else []
        answers: dict[type, Iterator[ModelAnswer]] = {
            Step: iter(run_steps(self.language_model, steps)),
            CardPrefix: iter(self._model.prefill(prompts)),
            RerankJob: (([*map(asdict, row)], len(jobs)) for row in self._model.score(jobs)),
            ListJob: ((signals, len(lists)) for signals in listed),
        }
        return [next(answers[type(item)]) for item in items]


def _queue(
    work: Callable[[Sequence[Item]], Sequence[Answer]], settings: Settings, most: int = sys.maxsize
) -> BatchQueue[Item, Answer]:
    return BatchQueue(
        work,
        on_thread_start=_give_way,
        size=lambda item: item.tokens,
        max_items=min(settings.batch_items, most),
        max_tokens=settings.batch_tokens,
        max_waiting=settings.queue_length,
        patience=settings.patience,
        is_out_of_memory=lambda error: isinstance(error, MemoryError | torch.OutOfMemoryError),
    )


def _give_way() -> None:
    """Short of cores, the event loop goes first. Otherwise a backlog would build up inside gRPC,
    where it can be neither seen nor refused."""
    if sys.platform == "linux":  # Elsewhere this would hold for the whole process.
        os.nice(_NICENESS)


async def _submit(
    queue: BatchQueue[Item, Answer], item: Item, timeout: float | None, *, long: bool = False
) -> Answer:
    """A few long texts would otherwise count as a backlog for which short ones are refused."""
    priority = Priority.LOW if timeout is None or long else Priority.NORMAL
    with _translated():
        return await queue.submit(item, priority=priority, timeout=timeout)


@contextlib.contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except batching.QueueFullError as error:
        raise errors.OverloadedError(str(error), retry_after=error.retry_after) from None
    except batching.DeadlineExceededError:
        raise errors.DeadlineExceededError("the model did not answer in time") from None
    except batching.ItemTooLargeError as error:
        raise errors.InvalidRequestError(f"the text is too long for the model: {error}") from None
    except batching.QueueClosedError:
        raise errors.UnavailableError("the server is shutting down") from None
    except Exception as error:  # What a model raises on one item fails that request alone.
        raise errors.SkillyardError(f"the model failed: {error}") from error
