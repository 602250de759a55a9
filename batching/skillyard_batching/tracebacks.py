"""A traceback holds its frames' locals, which after a failed forward pass are its tensors."""

import contextlib
import inspect
import traceback
from collections.abc import Iterator

_RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def clear_locals(error: BaseException) -> None:
    """Frees what finished functions held, and keeps the traceback printable."""
    for linked in _chain(error):
        for frame, _ in traceback.walk_tb(linked.__traceback__):
            # Clearing a suspended frame closes it. An exception object that is raised twice
            # carries the coroutine of the caller who got it first.
            if not frame.f_code.co_flags & _RESUMABLE:
                with contextlib.suppress(RuntimeError):  # The frame is still running.
                    frame.clear()


def drop_tracebacks(error: BaseException) -> None:
    """Lets go of every frame, those of generators too."""
    for linked in _chain(error):
        linked.with_traceback(None)


def _chain(error: BaseException) -> Iterator[BaseException]:
    seen: set[int] = set()
    ahead: list[BaseException | None] = [error]
    while ahead:
        linked = ahead.pop()
        if linked is None or id(linked) in seen:
            continue
        seen.add(id(linked))
        yield linked
        ahead += [linked.__cause__, linked.__context__]
        if isinstance(linked, BaseExceptionGroup):
            ahead += linked.exceptions
