"""The `Generator` in this process. It drives each sequence through the queue, a step at a time."""

import asyncio
from collections.abc import Awaitable, Callable

from skillyard import errors
from skillyard.transport.deadline import Deadline
from skillyard_server.models.attention import Segment
from skillyard_server.models.generation.grammar import Constraint, GenerationError, Vocabulary
from skillyard_server.models.generation.step import Step, StepResult
from skillyard_server.models.language_model import LanguageModel
from skillyard_server.settings import Settings

_STEP_TOKENS = 128  # A prompt goes in pieces, so that no rerank waits for the whole of one.


class LocalGenerator:
    """Between its steps a sequence is in no batch, so sequences join and leave at every step."""

    def __init__(
        self,
        model: LanguageModel,
        submit: Callable[[Step, float], Awaitable[StepResult]],
        settings: Settings,
    ) -> None:
        self._model, self._submit, self._settings = model, submit, settings
        self._vocabulary = Vocabulary(model.tokenizer, model.vocabulary)
        self._step_tokens = min(_STEP_TOKENS, settings.batch_tokens)
        self._places = asyncio.Semaphore(settings.sequences)
        self._callers = 0

    async def __call__(self, message: str, grammar: str, timeout: float) -> str:
        deadline = Deadline(timeout)
        tokenizer = self._model.tokenizer
        prompt = [*tokenizer.head, *tokenizer.encode(message), *tokenizer.tail]
        room = min(self._model.context, self._settings.sequence_tokens) - len(prompt)
        if room <= 0:
            raise errors.InvalidRequestError(f"a prompt of {len(prompt)} tokens is too long")
        if self._callers >= self._settings.sequences + self._settings.queue_length:
            raise errors.OverloadedError("too many texts are waiting to be generated")
        self._callers += 1
        try:
            async with asyncio.timeout(timeout), self._places:
                constraint = await asyncio.to_thread(Constraint, self._vocabulary, grammar)
                limit = min(room, self._settings.generated_tokens)
                return await self._decode(prompt, constraint, limit, deadline)
        except TimeoutError:
            raise errors.DeadlineExceededError("the model did not answer in time") from None
        except GenerationError as error:
            raise errors.SkillyardError(f"the model failed: {error}") from error
        finally:
            self._callers -= 1

    async def _decode(
        self, prompt: list[int], constraint: Constraint, limit: int, deadline: Deadline
    ) -> str:
        past, unread = None, prompt + constraint.advance()
        while not constraint.done:
            if len(constraint.ids) >= limit:
                raise GenerationError(f"its answer did not end within {limit} tokens")
            ids, unread = unread[: self._step_tokens], unread[self._step_tokens :]
            step = Step(Segment(ids, past), None if unread else constraint)
            stepped = await self._submit(step, deadline.left())
            past = stepped.past
            if stepped.token is not None:
                unread = constraint.advance(stepped.token)
        return constraint.text
