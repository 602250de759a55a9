"""A dynamic batching queue for asyncio: many callers, one worker thread, bounded batches."""

from .errors import (
    BatchingError,
    DeadlineExceededError,
    ItemTooLargeError,
    QueueClosedError,
    QueueFullError,
    ResultCountError,
)
from .queue import BatchQueue
from .scheduler import Priority
from .stats import QueueStats

__all__ = [
    "BatchQueue",
    "BatchingError",
    "DeadlineExceededError",
    "ItemTooLargeError",
    "Priority",
    "QueueClosedError",
    "QueueFullError",
    "QueueStats",
    "ResultCountError",
]
