"""One call of `work`. All of this runs on the worker thread, and answers nobody."""

import contextlib
import inspect
import itertools
import time
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Generic

from .errors import ResultCountError
from .request import Item, Request, Result
from .tracebacks import clear_locals, drop_tracebacks


@dataclass(frozen=True)
class Attempt(Generic[Item, Result]):
    ran: Sequence[Request[Item, Result]]  # Those still wanted when the thread got to them.
    started: float  # Seconds on the monotonic clock.
    seconds: float = 0.0
    results: Sequence[Result] = ()
    error: Exception | None = None
    out_of_memory: bool = False


def run_batch(
    batch: Sequence[Request[Item, Result]],
    work: Callable[[Sequence[Item]], Sequence[Result]],
    is_out_of_memory: Callable[[BaseException], bool],
) -> Attempt[Item, Result]:
    started = time.monotonic()
    ran = [request for request in batch if request.is_wanted(started)]
    if not ran:
        return Attempt(ran, started)
    try:
        # A tuple, because sorting the items in place would cross the answers.
        results = _one_each(work(tuple(request.item for request in ran)), len(ran))
    except BaseException as error:
        seconds = time.monotonic() - started
        out_of_memory = False
        with contextlib.suppress(BaseException):  # A broken predicate must not hide the error.
            out_of_memory = bool(is_out_of_memory(error))
        clear_locals(error)
        if out_of_memory:
            drop_tracebacks(error)
        return Attempt(ran, started, seconds, error=_raisable(error), out_of_memory=out_of_memory)
    return Attempt(ran, started, time.monotonic() - started, results)


def _one_each(returned: Iterable[Result], count: int) -> list[Result]:
    if inspect.iscoroutine(returned):
        returned.close()  # Or it would be reported as never awaited.
    if not isinstance(returned, Iterable) or isinstance(returned, Mapping | Set):
        raise ResultCountError(f"work returned {type(returned).__name__}, not a sequence")
    # A generator does its work here, off the loop. The limit ends an endless one.
    results = list(itertools.islice(returned, count + 1))
    if len(results) != count:
        amount = "too many" if len(results) > count else len(results)
        raise ResultCountError(f"work returned {amount} results for a batch of {count}")
    return results


def _raisable(error: BaseException) -> Exception:
    """Wraps what a future cannot carry, or what would cancel the caller or stop the loop."""
    if isinstance(error, Exception) and not isinstance(error, StopIteration | StopAsyncIteration):
        return error
    wrapper = RuntimeError(f"work raised {type(error).__name__}")
    wrapper.__cause__ = error
    return wrapper
