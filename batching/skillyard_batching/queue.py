"""Running: admit a request, then choose, run and record one batch after another."""

import asyncio
import contextlib
import inspect
import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from numbers import Real
from typing import Generic, Self

from .attempt import Attempt, run_batch
from .errors import DeadlineExceededError, QueueClosedError
from .request import Item, Request, Result
from .scheduler import Priority, Scheduler
from .stats import Event, QueueStats, Tally


class BatchQueue(Generic[Item, Result]):
    """Gathers single requests into batches for `work`, which runs on one worker thread.

    `work` returns one result for each item, in order. It may see an item more than once, because
    a batch that fails is split and run again. `size` gives an item's tokens, on the event loop.
    A request that has waited `ageing` seconds ranks with a new one of the next higher priority.
    One that would wait for more than `patience` times its timeout is refused at once.
    `on_thread_start` runs once on the worker thread, before the first batch.
    """

    def __init__(
        self,
        work: Callable[[Sequence[Item]], Sequence[Result]],
        *,
        size: Callable[[Item], int] = lambda item: 1,
        max_items: int = 32,
        max_tokens: int = 4096,
        max_waiting: int = 1024,
        ageing: float = 1.0,
        patience: float = math.inf,
        is_out_of_memory: Callable[[BaseException], bool] = (
            lambda error: isinstance(error, MemoryError)
        ),
        on_thread_start: Callable[[], None] | None = None,
    ) -> None:
        functions = {"work": work, "size": size, "is_out_of_memory": is_out_of_memory}
        for name, function in functions.items():
            if not callable(function) or inspect.iscoroutinefunction(function):
                raise ValueError(f"{name} must be a plain function, not {function!r}")
        if not _is_number(patience) or patience <= 0:
            raise ValueError(f"patience must be a number above 0, not {patience!r}")
        self._patience = patience
        self._work = work
        self._size = size
        self._is_out_of_memory = is_out_of_memory
        self._scheduler: Scheduler[Request[Item, Result]] = Scheduler(
            max_items=max_items,
            max_tokens=max_tokens,
            max_waiting=max_waiting,
            ageing=ageing,
            clock=time.monotonic,
        )
        self._tally = Tally()
        self._worker = ThreadPoolExecutor(
            max_workers=1, thread_name_prefix="batch-queue", initializer=on_thread_start
        )
        # Callbacks drive the queue, so there is no task for anyone to cancel by accident.
        self._busy_on: asyncio.AbstractEventLoop | None = None
        self._closing = False
        self._closed = asyncio.Event()

    @property
    def stats(self) -> QueueStats:
        return self._tally.snapshot(self._scheduler.depth)

    def check_room(self, timeout: float, priority: Priority = Priority.NORMAL) -> None:
        """Raises QueueFullError if `submit` would, so a caller can give up before preparing."""
        self._scheduler.check_room(priority, self._patience * timeout)

    async def submit(
        self, item: Item, *, priority: Priority = Priority.NORMAL, timeout: float | None = None
    ) -> Result:
        """Returns the item's result, or raises its own error or a `BatchingError`.

        `timeout` is in seconds, and covers both waiting and running.
        """
        loop = self._running_loop()
        try:
            request = self._admit(item, priority, math.inf if timeout is None else timeout)
        except Exception:
            self._tally.count("refused")
            raise
        self._tally.count("accepted")
        if self._busy_on is None:
            self._busy_on = loop
            # Not at once, so that the other submissions of this loop turn share the batch.
            loop.call_soon(self._start_batch, loop)
        if request.deadline == math.inf:
            return await request
        timer = loop.call_later(request.deadline - time.monotonic(), self._expire, request)
        try:
            return await request
        finally:
            timer.cancel()

    async def close(self) -> None:
        """Refuses new requests, answers the accepted ones, and ends the worker thread.

        Cancelling this call ends only the waiting: the queue still drains and stops.
        """
        self._running_loop()
        self._closing = True
        if self._busy_on is None:
            self._stop()
        await self._closed.wait()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self.close()

    def _running_loop(self) -> asyncio.AbstractEventLoop:
        loop = asyncio.get_running_loop()
        if self._busy_on not in (None, loop):
            raise RuntimeError("the queue is in use on another event loop")
        return loop

    def _admit(self, item: Item, priority: Priority, timeout: float) -> Request[Item, Result]:
        arrived = time.monotonic()
        if self._closing:
            raise QueueClosedError("the queue is closed")
        if not _is_number(timeout):
            raise ValueError(f"timeout must be a number of seconds or None, not {timeout!r}")
        if timeout <= 0:
            raise DeadlineExceededError("the deadline had passed before the item was submitted")
        size = self._size(item)
        if not _is_number(size) or size < 0:
            raise ValueError(f"size must return a number of tokens from 0, not {size!r}")
        request = Request(item, arrived, arrived + float(timeout), self._withdraw)
        self._scheduler.add(request, size, Priority(priority), self._patience * timeout)
        return request

    def _start_batch(self, loop: asyncio.AbstractEventLoop) -> None:
        while batch := self._scheduler.take():
            try:
                self._hand_over(batch, loop)
            except Exception as error:  # The system has no thread to give, or is exiting.
                for request in batch:
                    self._fail(request, error)
            else:
                return
        self._busy_on = None
        if self._closing:
            self._stop()

    def _hand_over(
        self, batch: Sequence[Request[Item, Result]], loop: asyncio.AbstractEventLoop
    ) -> None:
        def hand_back(job: Future[Attempt[Item, Result]]) -> None:
            with contextlib.suppress(RuntimeError):  # The loop has closed, so nobody waits.
                loop.call_soon_threadsafe(self._finish_batch, batch, job, loop)

        job = self._worker.submit(run_batch, batch, self._work, self._is_out_of_memory)
        job.add_done_callback(hand_back)

    def _finish_batch(
        self,
        batch: Sequence[Request[Item, Result]],
        job: Future[Attempt[Item, Result]],
        loop: asyncio.AbstractEventLoop,
    ) -> None:
        try:
            attempt = job.result()
        except Exception as error:  # Raised around `work`: the host is out of memory, say.
            for request in batch:
                self._fail(request, error)
        else:
            self._scheduler.finish(typical=attempt.error is None and len(attempt.ran) == len(batch))
            for request in batch:
                if not request.is_wanted(attempt.started):
                    self._expire(request)
            if attempt.ran:
                self._record(attempt)
        self._start_batch(loop)

    def _record(self, attempt: Attempt[Item, Result]) -> None:
        self._tally.record(attempt)
        for request in attempt.ran:
            request.has_run = True
        if attempt.error is None:
            for request, result in zip(attempt.ran, attempt.results, strict=True):
                if not request.done():
                    request.set_result(result)
                    self._tally.count("completed")
        elif len(attempt.ran) == 1:
            self._fail(attempt.ran[0], attempt.error)
        else:
            self._scheduler.split(attempt.ran)

    def _fail(
        self, request: Request[Item, Result], error: Exception, event: Event = "failed"
    ) -> None:
        if not request.done():
            request.set_exception(error)
            self._tally.count(event)

    def _expire(self, request: Request[Item, Result]) -> None:
        self._scheduler.discard(request)
        timeout = request.deadline - request.arrived
        self._fail(request, DeadlineExceededError(f"no answer within {timeout:.3g} s"), "expired")

    def _withdraw(self, request: Request[Item, Result]) -> None:
        self._scheduler.discard(request)
        self._tally.count("cancelled")

    def _stop(self) -> None:
        # The thread is idle by now, so joining it does not hold up the loop.
        self._worker.shutdown()
        self._closed.set()


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and value == value  # NaN alone differs from itself.
