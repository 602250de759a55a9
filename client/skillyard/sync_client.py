"""The blocking client: the async one, on an event loop in a thread of its own."""

import asyncio
import functools
import threading
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from skillyard.backend import Backend
from skillyard.channels import Tls
from skillyard.client import DEFAULT_TARGET, AsyncClient
from skillyard.deadline import DEFAULT_TIMEOUT

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


@functools.cache
def shared_loop() -> asyncio.AbstractEventLoop:
    """One loop for all blocking clients, since grpc.aio copes badly with loops that come and go."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="skillyard", daemon=True).start()
    return loop


def _blocking(
    method: Callable[Concatenate[AsyncClient, Arguments], Coroutine[Any, Any, Answer]],
) -> Callable[Concatenate["Client", Arguments], Answer]:
    def call(self: "Client", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        future = asyncio.run_coroutine_threadsafe(method(self._client, *args, **kwargs), self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # After Ctrl-C, the request must not go on to a write.

    return functools.update_wrapper(call, method)


class Client:
    """`AsyncClient` for code that is not async. Threads may share one."""

    def __init__(
        self,
        target: str | Backend = DEFAULT_TARGET,
        *,
        caller: str = "",
        roles: Sequence[str] = (),
        timeout: float = DEFAULT_TIMEOUT,
        token: str = "",
        tls: Tls | None = None,
        trace: bool = True,
    ) -> None:
        self._client = AsyncClient(
            target, caller=caller, roles=roles, timeout=timeout, token=token, tls=tls, trace=trace
        )
        self._loop = shared_loop()

    ask = _blocking(AsyncClient.ask)
    route = _blocking(AsyncClient.route)
    confirm = _blocking(AsyncClient.confirm)
    answer = _blocking(AsyncClient.answer)
    rate = _blocking(AsyncClient.rate)
    skills = _blocking(AsyncClient.skills)
    close = _blocking(AsyncClient.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
