"""Starts a server's workers, starts again any that ends, and ends them with the server."""

import asyncio
import contextlib
import logging
import os
import socket
import subprocess
import sys
from collections.abc import AsyncIterator

from skillyard.errors import InvalidRequestError, UnavailableError
from skillyard_server.models.interface import Models
from skillyard_server.routing.workers import Channel, Worker, Workers
from skillyard_server.settings import Settings

log = logging.getLogger("skillyard")

_RETRY_SECONDS = 5.0


@contextlib.asynccontextmanager
async def worker_processes(settings: Settings, models: Models) -> AsyncIterator[Workers]:
    """The server's own process counts as one of `settings.workers`."""
    if settings.workers > 1 and (models.on_gpu or models.reranker or settings.ray):
        raise InvalidRequestError(
            "--workers loads the encoder in each process, so it takes the cpu profile with no "
            "language model and no --ray; otherwise run several servers"
        )
    workers, loop = Workers(), asyncio.get_running_loop()
    starts: list[asyncio.Future[str]] = [loop.create_future() for _ in range(settings.workers - 1)]
    keeping = [asyncio.create_task(_keep_one(workers, settings, start)) for start in starts]
    try:
        if fault := next(filter(None, await asyncio.gather(*starts)), ""):
            raise UnavailableError(f"a worker did not start: {fault}")
        yield workers
    finally:
        for task in keeping:
            task.cancel()
        await asyncio.gather(*keeping, return_exceptions=True)


async def _keep_one(workers: Workers, settings: Settings, start: asyncio.Future[str]) -> None:
    """`start` gets the fault of its first start, which is empty if there is none."""
    while True:
        try:
            async with _process(settings) as worker:
                if not start.done():
                    start.set_result("")
                workers.running.append(worker)
                try:
                    await worker.take_answers()
                finally:
                    workers.running.remove(worker)
            log.warning("a worker has ended; starting another")
        except (UnavailableError, OSError) as error:
            if not start.done():
                return start.set_result(str(error))
            log.warning("a worker did not start: %s", error)
            await asyncio.sleep(_RETRY_SECONDS)


@contextlib.asynccontextmanager
async def _process(settings: Settings) -> AsyncIterator[Worker]:
    ours, theirs = socket.socketpair()
    with contextlib.ExitStack() as stack:
        with theirs:
            channel = Channel(*await asyncio.open_unix_connection(sock=ours))
            stack.callback(channel.close)
            stack.callback(stack.enter_context(_spawn(theirs)).kill)
        channel.send(settings)
        if (fault := await channel.receive()) != "":
            raise UnavailableError(fault or "it ended at once")
        yield Worker(channel)


def _spawn(channel: socket.socket) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "skillyard_server.app.worker"],
        stdin=channel.fileno(),
        stdout=subprocess.DEVNULL,
        env=os.environ | {"OMP_NUM_THREADS": "1"},  # For its encoder.
        start_new_session=True,  # Ctrl-C must not reach it before requests have drained.
    )
