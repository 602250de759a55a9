"""The `Generator` in this process. It drives each sequence through the queue, a step at a time."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Sequence

import torch
from cachetools import LRUCache
from torch import Tensor

from skillyard import errors
from skillyard.transport.deadline import Deadline
from skillyard_server.models.attention import Segment
from skillyard_server.models.generation.grammar import Constraint, GenerationError, Vocabulary
from skillyard_server.models.generation.step import Step, StepResult
from skillyard_server.models.interface import Generated, Prompt
from skillyard_server.models.language_model import LanguageModel
from skillyard_server.models.reranker.cache import Ids
from skillyard_server.settings import Settings

_STEP_TOKENS = 128  # A prompt goes in pieces, so that no rerank waits for the whole of one.


class LocalGenerator:
    """Between its steps a sequence is in no batch, so sequences join and leave at every step."""

    def __init__(
        self,
        model: LanguageModel,
        submit: Callable[[Step, float], Awaitable[StepResult]],
        settings: Settings,
        cache_bytes: float = math.inf,
    ) -> None:
        self._model, self._submit, self._settings = model, submit, settings
        self._vocabulary = Vocabulary(model.tokenizer, model.vocabulary)
        self._step_tokens = min(_STEP_TOKENS, settings.batch_tokens)
        self._places = asyncio.Semaphore(settings.sequences)
        self._callers = 0
        self.contexts = LRUCache[Ids, Tensor](cache_bytes, getsizeof=lambda tensor: tensor.nbytes)
        """The keys and values of each piece of a context, by all the tokens up to its end."""

    async def __call__(self, prompt: Prompt, timeout: float) -> Generated:
        """The chat frame is not closed, so the model goes on from the prompt's examples. As the
        assistant, a small model would rather open a code block, which spoils its chances."""
        deadline = Deadline(timeout)
        tokenizer = self._model.tokenizer
        context = [tokenizer.head, *map(tokenizer.encode, prompt.context)]
        own = [*tokenizer.encode(prompt.message)]
        length = sum(map(len, context)) + len(own)
        room = min(self._model.context, self._settings.sequence_tokens) - length
        if room <= 0:
            raise errors.InvalidRequestError(f"a prompt of {length} tokens is too long")
        if self._callers >= self._settings.sequences + self._settings.queue_length:
            raise errors.OverloadedError("too many texts are waiting to be generated")
        self._callers += 1
        try:
            async with asyncio.timeout(timeout), self._places:
                limit = min(room, self._settings.generated_tokens)
                past = await self._past(context, deadline)
                return await self._decode(prompt, past, own, limit, deadline)
        except TimeoutError:
            raise errors.DeadlineExceededError("the model did not answer in time") from None
        except GenerationError as error:
            raise errors.SkillyardError(f"the model failed: {error}") from error
        finally:
            self._callers -= 1

    async def _past(self, context: Sequence[Ids], deadline: Deadline) -> Tensor | None:
        """Each piece is kept as soon as it is read, so a request that is late helps the next."""
        size, read, held = self._step_tokens, Ids(), list[Tensor]()
        for piece in (ids[at : at + size] for ids in context for at in range(0, len(ids), size)):
            read += piece
            if (new := self.contexts.get(read)) is None:
                step = Step(Segment(piece, _joined(held)), None)
                new = (await self._submit(step, deadline.left())).past[:, -len(piece) :].clone()
                if new.nbytes <= self.contexts.maxsize:
                    self.contexts[read] = new
            held.append(new)
        return _joined(held)

    async def _decode(
        self, prompt: Prompt, past: Tensor | None, unread: list[int], limit: int, deadline: Deadline
    ) -> Generated:
        constraint = await asyncio.to_thread(Constraint, self._vocabulary, prompt.schema)
        unread, chances, chance = unread + constraint.advance(), [], 1.0
        while not constraint.done:
            if len(constraint.ids) >= limit:
                raise GenerationError(f"its answer did not end within {limit} tokens")
            ids, unread = unread[: self._step_tokens], unread[self._step_tokens :]
            step = Step(Segment(ids, past), None if unread else constraint)
            stepped = await self._submit(step, deadline.left())
            past = stepped.past
            if (chance := chance * stepped.chance) < prompt.least_chance:
                break
            if stepped.token is not None:
                chances.append((constraint.end_with(stepped.token), stepped.chance))
                unread = constraint.advance(stepped.token)
        return Generated(constraint.text, chances)


def _joined(pieces: list[Tensor]) -> Tensor | None:
    return torch.cat(pieces, dim=1) if pieces else None
