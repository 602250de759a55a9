"""A worker's process. It follows the registry, and answers the jobs of `routing/workers.py`."""

import asyncio
import contextlib
import gc
import logging
import os
import socket
import sys
from typing import Any

import uvloop

from skillyard.errors import SkillyardError, UnavailableError
from skillyard.pipeline import Pipeline, decided
from skillyard.steps.turn import Turn
from skillyard.transport.catalog import Catalog
from skillyard.transport.deadline import Deadline
from skillyard_server.app.folder_gate import folder_to_serve
from skillyard_server.app.startup import start_stable_release
from skillyard_server.app.warming import warm_up
from skillyard_server.models.interface import SERVED_BY
from skillyard_server.observability.progress import silent
from skillyard_server.registry.deployment import Deployment
from skillyard_server.routing.access import Requester
from skillyard_server.routing.engine import Engine
from skillyard_server.routing.workers import Channel, Job, edition_of, identity_of
from skillyard_server.settings import Settings
from skillyard_server.storage.site import Site

log = logging.getLogger("skillyard")


class Jobs:
    def __init__(self, engine: Engine, channel: Channel) -> None:
        self._engine, self._channel = engine, channel
        self._catalogs: list[Catalog] = []

    async def serve(self) -> None:
        """Until the server ends."""
        running: set[asyncio.Task[None]] = set()
        while message := await self._channel.receive():
            running.add(task := asyncio.create_task(self._reply(*message)))
            task.add_done_callback(running.discard)

    async def _reply(self, number: int, job: Job, timeout: float) -> None:
        answer = None
        SERVED_BY.set(set())
        try:
            answer = await self._answer(job, Deadline(timeout))
        except SkillyardError as error:
            answer = error.refusal
        finally:  # The server meets any other error itself, and reports it.
            self._channel.send((number, answer))

    async def _answer(self, job: Job, deadline: Deadline) -> Any:
        """None unless it has the very release and tables that the server has."""
        engine = self._engine.for_requester(Requester(job.principal))
        if job.edition not in map(edition_of, engine.live.in_force):
            return None
        if job.method != "decided":
            return await getattr(engine, job.method)(*job.arguments, deadline.left())
        request, subject, sentence = job.arguments
        catalog = await Pipeline(engine, catalogs=self._catalogs).catalog(deadline, request.caller)
        if catalog.about.release != job.edition[0]:  # The canary's share has just changed.
            return None
        return await decided(Turn(engine, catalog, deadline, request), subject, sentence)


async def _started(
    stack: contextlib.AsyncExitStack, settings: Settings, identity: tuple[str, str]
) -> Deployment:
    folder = folder_to_serve(settings)
    if identity_of(folder) != identity:
        raise UnavailableError("Skillyard was changed or the pack renamed, which takes a restart")
    site = stack.enter_context(contextlib.closing(Site(settings, folder.name)))
    starting = start_stable_release(site, folder, settings, silent, executing=False)
    deployment = await stack.enter_async_context(starting)
    stack.callback(asyncio.create_task(deployment.follow_unseen()).cancel)
    await warm_up(deployment.engine, silent)
    return deployment


async def _main() -> None:
    """Its first answer is why it cannot start, or an empty text."""
    log.setLevel(logging.ERROR)  # The server has warned of the same pack.
    own_end = socket.socket(fileno=sys.stdin.fileno())
    channel = Channel(*await asyncio.open_unix_connection(sock=own_end))
    async with contextlib.AsyncExitStack() as stack:
        try:
            deployment = await _started(stack, *await channel.receive())
        except Exception as error:  # Whatever it is, the server says it in one line.
            channel.send(str(error) or repr(error))
            return
        log.setLevel(logging.WARNING)
        channel.send("")
        await Jobs(deployment.engine, channel).serve()
        os._exit(0)  # It holds nothing, and a normal exit would wait for a build.


if __name__ == "__main__":
    gc.set_threshold(50_000)  # As in the server.
    uvloop.run(_main())
