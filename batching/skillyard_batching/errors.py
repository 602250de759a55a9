"""The queue's errors, ordered by what the caller can do next."""


class BatchingError(Exception):
    """Raised by the queue itself, as opposed to by `work` or `size`."""


class QueueFullError(BatchingError):
    """Too much work is waiting. Try again in `retry_after` seconds."""

    def __init__(self, retry_after: float) -> None:
        super().__init__(retry_after)
        self.retry_after = retry_after

    def __str__(self) -> str:
        return f"the queue is full; retry in {self.retry_after:.2f} s"


class DeadlineExceededError(BatchingError, TimeoutError):
    """The timeout passed before there was an answer. The item may or may not have run."""


class ItemTooLargeError(BatchingError):
    """The item alone is over the token budget. Only a smaller one can succeed."""

    def __init__(self, size: float, max_tokens: int) -> None:
        super().__init__(size, max_tokens)
        self.size = size
        self.max_tokens = max_tokens

    def __str__(self) -> str:
        return f"the item has {self.size} tokens, and a batch holds at most {self.max_tokens}"


class QueueClosedError(BatchingError):
    """Shutdown has begun. This queue will accept nothing more."""


class ResultCountError(BatchingError):
    """`work` did not return one result for each item, in order. The fault is in `work`."""
