"""An event loop on virtual time, whose threads are scheduled by a seed and can be killed."""

import asyncio
import contextvars
import random
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

_EPOCH = 1_800_000_000.0
_real_monotonic = time.monotonic


@dataclass(eq=False)
class Process:
    """Once it is killed, nothing that it began goes on, not even a `finally` block."""

    alive: bool = True
    on_death: list[Callable[[], None]] = field(default_factory=list)

    def kill(self) -> None:
        self.alive = False
        while self.on_death:
            self.on_death.pop()()


PROCESS = contextvars.ContextVar[Process | None]("process", default=None)


def inside(process: Process | None) -> contextvars.Context:
    """The present context, moved to that process, or out of every process."""
    context = contextvars.copy_context()
    context.run(PROCESS.set, process)
    return context


def monotonic() -> float:
    """In place of `time.monotonic`. Other threads keep the real time."""
    loop = asyncio._get_running_loop()
    return loop.time() if isinstance(loop, VirtualLoop) else _real_monotonic()


def wall_clock() -> float:
    return _EPOCH + asyncio.get_running_loop().time()


class _Thread(threading.Thread):
    """A real thread that takes turns with the loop, so that a handler can let virtual time pass."""

    def __init__(self, work: Callable[[], None]) -> None:
        super().__init__(daemon=True)
        self._work, self._loop = work, asyncio.get_running_loop()
        self._variables = contextvars.copy_context()
        self._may_go, self._has_stopped = threading.Semaphore(0), threading.Semaphore(0)
        self.start()

    def run(self) -> None:
        self._may_go.acquire()
        asyncio._set_running_loop(self._loop)
        try:
            self._variables.run(self._work)
        finally:
            self._has_stopped.release()

    def resume(self) -> None:
        self._may_go.release()
        self._has_stopped.acquire()

    def sleep(self, seconds: float) -> None:
        self._loop.call_later(seconds, self.resume)
        self._has_stopped.release()
        self._may_go.acquire()


def sleep(seconds: float) -> None:
    """For a job's handler."""
    thread = threading.current_thread()
    assert isinstance(thread, _Thread)
    thread.sleep(seconds)


class VirtualLoop(asyncio.BaseEventLoop):
    """`lag` gives the seconds that a skill's thread takes, before its work and after it."""

    def __init__(self, chance: random.Random, lag: Callable[[], tuple[float, float]]) -> None:
        super().__init__()
        self._chance, self._lag = chance, lag
        self._now, self._selector = 0.0, self
        self._clock_resolution = 1e-6
        self._frozen: list[Callable[[], object]] | None = []

    def time(self) -> float:
        return self._now

    def select(self, timeout: float | None) -> list[object]:
        """Where a real loop would wait, the time jumps. With nothing to wait for, it stops."""
        if timeout is None:
            self.stop()
        else:
            self._now += timeout
        return []

    def call_soon(self, callback: Any, *args: Any, context: Any = None) -> Any:  # type: ignore[override]
        return super().call_soon(self._unless_killed, callback, args, context=context)

    def call_at(  # type: ignore[override]
        self, when: float, callback: Any, *args: Any, context: Any = None
    ) -> asyncio.TimerHandle:
        return super().call_at(when, self._unless_killed, callback, args, context=context)

    def run_in_executor(self, executor: Any, func: Any, *args: Any) -> Any:  # type: ignore[override]
        """A skill has threads of its own. What one has sent may land after its process died."""
        future, back = self.create_future(), contextvars.copy_context()
        before, after = self._lag() if executor else (0.0, 0.0)
        sent = executor and self._chance.random() < 0.5

        def work() -> None:
            try:
                ending = (future.set_result, func(*args))
            except Exception as error:
                ending = (future.set_exception, error)
            self.call_later(after + self._chance.uniform(0.001, 0.01), end, *ending, context=back)

        def end(settle: Callable[[Any], None], value: object) -> None:
            if not future.done():
                settle(value)

        wait = before + self._chance.uniform(0.001, 0.01)
        sleeps = executor and args[0].origin.job
        begin = (lambda: _Thread(work).resume()) if sleeps else work
        self.call_later(wait, begin, context=inside(None) if sent else back)
        return future

    def close(self) -> None:
        """What was killed is unwound now, and not whenever the garbage collector finds it."""
        frozen, self._frozen = self._frozen or [], None
        for task in asyncio.all_tasks(self):
            task.cancel()
        for resume in frozen:
            resume()
        self.run_forever()
        super().close()

    def _unless_killed(self, callback: Callable[..., object], args: tuple[object, ...]) -> None:
        process = PROCESS.get()
        if process is None or process.alive or self._frozen is None:
            callback(*args)
        else:
            context = contextvars.copy_context()
            self._frozen.append(lambda: self.call_soon(callback, *args, context=context))

    def _process_events(self, events: object) -> None:
        """There are no sockets."""

    def _write_to_self(self) -> None:
        """There are no other threads to be woken by."""
