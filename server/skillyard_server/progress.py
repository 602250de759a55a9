"""Long jobs: many items through the queues, in order, with word of how far they are."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

# Called with the job's name, the items done, and the items in all.
Progress = Callable[[str, int, int], None]


def silent(job: str, done: int, total: int) -> None:
    """The `Progress` that shows nothing."""


async def in_order(
    work: Callable[[Item], Awaitable[Answer]], items: Iterable[Item], at_once: int
) -> AsyncIterator[Answer]:
    """Keeps enough items in flight to fill batches, and too few to overflow a queue."""
    running: deque[asyncio.Future[Answer]] = deque()
    try:
        for item in items:
            running.append(asyncio.ensure_future(work(item)))
            if len(running) >= at_once:
                yield await running.popleft()
        while running:
            yield await running.popleft()
    finally:
        for future in running:
            future.cancel()
        await asyncio.gather(*running, return_exceptions=True)
