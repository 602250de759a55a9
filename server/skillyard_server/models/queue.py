"""A model's batching queue, which raises Skillyard's errors."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import skillyard_batching as batching
from skillyard import errors
from skillyard_batching import BatchQueue, Priority
from skillyard_server.models.interface import LONG_TEXT, SERVED_BY
from skillyard_server.settings import Settings

_NICENESS = 5


class ModelQueue:
    """Each item has a count of `tokens`. Items of several kinds may share a batch."""

    def __init__(
        self,
        work: Callable[[Sequence[Any]], Sequence[Any]],
        settings: Settings,
        max_items: int = sys.maxsize,
        least_tokens: int = 0,
    ) -> None:
        """An item counts as `least_tokens` if it has fewer."""
        least = min(least_tokens, settings.batch_tokens)
        self.batches = BatchQueue(
            work,
            on_thread_start=_lower_priority,
            size=lambda item: max(item.tokens, least),
            max_items=min(settings.batch_items, max_items),
            max_tokens=settings.batch_tokens,
            max_waiting=settings.queue_length,
            patience=settings.patience,
            is_out_of_memory=_is_out_of_memory,
        )

    def check_room(self, timeout: float) -> None:
        with _translated():
            self.batches.check_room(timeout)

    async def submit(self, item: object, timeout: float | None, text: str = "") -> Any:
        """A few long texts would otherwise count as a backlog for which short ones are refused."""
        served_by = SERVED_BY.get(set())
        priority = Priority.HIGH if self in served_by else Priority.NORMAL
        if timeout is None or len(text) > LONG_TEXT:
            priority = Priority.LOW
        with _translated():
            result = await self.batches.submit(item, priority=priority, timeout=timeout)
        served_by.add(self)
        return result


def _is_out_of_memory(error: BaseException) -> bool:
    """PyTorch's error is known by name, since the `cpu` profile may never import it."""
    return isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError"


def _lower_priority() -> None:
    """Short of cores, the event loop goes first. Otherwise a backlog would build up inside gRPC,
    where it can be neither seen nor refused."""
    if sys.platform == "linux":  # Elsewhere this would hold for the whole process.
        os.nice(_NICENESS)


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
