"""The blocking client: the async one, on an event loop in a thread of its own."""

import asyncio
import functools
import os
import threading
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, Concatenate, Literal, ParamSpec, Self, TypeVar

from skillyard.client import DEFAULT_TARGET, AsyncClient
from skillyard.transport.backend import Backend
from skillyard.transport.channels import Tls
from skillyard.transport.deadline import DEFAULT_TIMEOUT

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

_loops: dict[int, asyncio.AbstractEventLoop] = {}  # By process, since a fork leaves threads behind.


def shared_loop() -> asyncio.AbstractEventLoop:
    """One loop for all of a process's blocking clients."""
    if (process := os.getpid()) not in _loops:
        loop = asyncio.new_event_loop()
        if _loops.setdefault(process, loop) is loop:
            threading.Thread(target=loop.run_forever, name="skillyard", daemon=True).start()
        else:
            loop.close()  # Another thread was quicker.
    return _loops[process]


def _blocking(
    method: Callable[Concatenate[AsyncClient, Arguments], Coroutine[Any, Any, Answer]],
) -> Callable[Concatenate["Client", Arguments], Answer]:
    def call(self: "Client", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        work = method(self._client, *args, **kwargs)
        future = asyncio.run_coroutine_threadsafe(work, shared_loop())
        try:
            return future.result()
        finally:
            future.cancel()  # After Ctrl-C, the request must not go on to a write.

    return functools.update_wrapper(call, method)


class Client:
    """`AsyncClient` for code that is not async. Threads may share one, and it outlives a fork."""

    def __init__(
        self,
        target: str | Backend = DEFAULT_TARGET,
        *,
        caller: str = "",
        roles: Sequence[str] = (),
        timeout: float = DEFAULT_TIMEOUT,
        token: str = "",
        tls: Tls | Literal[False] | None = None,
        trace: bool = True,
    ) -> None:
        self._client = AsyncClient(
            target, caller=caller, roles=roles, timeout=timeout, token=token, tls=tls, trace=trace
        )

    ask = _blocking(AsyncClient.ask)
    route = _blocking(AsyncClient.route)
    call = _blocking(AsyncClient.call)
    confirm = _blocking(AsyncClient.confirm)
    answer = _blocking(AsyncClient.answer)
    rate = _blocking(AsyncClient.rate)
    skills = _blocking(AsyncClient.skills)
    approvals = _blocking(AsyncClient.approvals)
    approval = _blocking(AsyncClient.approval)
    approve = _blocking(AsyncClient.approve)
    refuse = _blocking(AsyncClient.refuse)
    jobs = _blocking(AsyncClient.jobs)
    job = _blocking(AsyncClient.job)
    cancel = _blocking(AsyncClient.cancel)
    wait = _blocking(AsyncClient.wait)
    download = _blocking(AsyncClient.download)
    close = _blocking(AsyncClient.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
