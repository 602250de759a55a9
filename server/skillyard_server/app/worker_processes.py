"""Starts a server's workers, replaces any that is of no more use, and ends them with the server."""

import asyncio
import contextlib
import logging
import os
import socket
import subprocess
import sys
from collections.abc import AsyncIterator

from skillyard.errors import InvalidRequestError, UnavailableError
from skillyard_server.routing.engine import Engine
from skillyard_server.routing.workers import Channel, Worker, Workers, identity_of

log = logging.getLogger("skillyard")

_START_SECONDS = 600.0  # It may have a large pack to encode.
_RETRY_SECONDS = 15.0


@contextlib.asynccontextmanager
async def worker_processes(engine: Engine) -> AsyncIterator[Workers | None]:
    """The server's own process counts as one of the setting `workers`."""
    settings, models = engine.settings, engine.models
    if settings.workers == 1:
        yield None
        return
    if models.on_gpu or models.reranker or settings.ray:
        raise InvalidRequestError(
            "--workers loads the encoder in each process, so it takes the cpu profile with no "
            "language model and no --ray; otherwise run several servers"
        )
    log.info("Starting workers, so that %d processes read sentences.", settings.workers)
    workers, loop = Workers(), asyncio.get_running_loop()
    orders = settings, identity_of(engine.release.pack)
    starts: list[asyncio.Future[str]] = [loop.create_future() for _ in range(settings.workers - 1)]
    keeping = [asyncio.create_task(_keep_one(workers, orders, start)) for start in starts]
    try:
        if fault := next(filter(None, await asyncio.gather(*starts)), ""):
            raise UnavailableError(f"a worker did not start: {fault}")
        yield workers
    finally:
        for task in keeping:
            task.cancel()
        await asyncio.gather(*keeping, return_exceptions=True)


async def _keep_one(workers: Workers, orders: object, start: asyncio.Future[str]) -> None:
    """`start` gets the fault of its first start, which is empty if there is none."""
    fault = ""
    while True:
        try:
            async with _process(orders) as (worker, process):
                if not start.done():
                    start.set_result("")
                workers.running.append(worker)
                try:
                    fault = await worker.take_answers()
                finally:
                    workers.running.remove(worker)
            log.warning("worker %d %s; starting another", process.pid, fault)
        except Exception as error:  # Whatever it is, the server goes on, and tries again.
            earlier, fault = fault, str(error) or repr(error)
            if not start.done():
                return start.set_result(fault)
            if fault != earlier:
                log.warning("a worker did not start: %s", fault)
            await asyncio.sleep(_RETRY_SECONDS)


@contextlib.asynccontextmanager
async def _process(orders: object) -> AsyncIterator[tuple[Worker, subprocess.Popen[bytes]]]:
    ours, theirs = socket.socketpair()
    with contextlib.ExitStack() as stack:
        with theirs:
            channel = Channel(*await asyncio.open_unix_connection(sock=ours))
            stack.callback(channel.close)
            process = stack.enter_context(_spawn(theirs))
            stack.callback(process.kill)
        channel.send(orders)
        async with asyncio.timeout(_START_SECONDS):
            if (fault := await channel.receive()) is None:
                fault = f"it ended with status {await asyncio.to_thread(process.wait)}"
        if fault:
            raise UnavailableError(fault)
        yield Worker(channel), process


def _spawn(channel: socket.socket) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "skillyard_server.app.worker"],
        stdin=channel.fileno(),
        stdout=subprocess.DEVNULL,
        env=os.environ | {"OMP_NUM_THREADS": "1"},  # For its encoder.
        start_new_session=True,  # Ctrl-C must not reach it before requests have drained.
    )
