"""Long jobs: many items through the queues, in order, with word of how far they are."""

import asyncio
import threading
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

# Called with the job's name, the items done, and the items in all.
Progress = Callable[[str, int, int], None]


def silent(job: str, done: int, total: int) -> None:
    """The `Progress` that shows nothing."""


async def in_thread(
    job: str, work: Callable[[Callable[[int, int], None]], Answer], progress: Progress
) -> Answer:
    """For a long fit. `work` calls its argument with the steps done and the steps in all, and is
    ended there if the caller has been cancelled, as by Ctrl-C."""
    loop, abandoned = asyncio.get_running_loop(), threading.Event()

    def step(done: int, total: int) -> None:
        if abandoned.is_set():
            raise asyncio.CancelledError
        loop.call_soon_threadsafe(progress, job, done, total)

    try:
        return await asyncio.to_thread(work, step)
    finally:
        abandoned.set()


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


async def with_progress(
    job: str,
    work: Callable[[Item], Awaitable[Answer]],
    items: Sequence[Item],
    at_once: int,
    progress: Progress,
) -> list[Answer]:
    answers = []
    async for answer in in_order(work, items, at_once):
        answers.append(answer)
        progress(job, len(answers), len(items))
    return answers
