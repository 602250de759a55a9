"""`skillyard up`"""

import asyncio
import contextlib
import ipaddress
import logging
import math
import sys
from collections.abc import AsyncIterator, Mapping
from dataclasses import replace
from typing import Annotated

from typer import Option

from skillyard_batching import QueueStats
from skillyard_protos.v1.catalog_pb2 import GetReleaseRequest
from skillyard_server.cli.command import SERVER, command
from skillyard_server.cli.source import Source, local_user
from skillyard_server.cli.systemd import notify_ready
from skillyard_server.cli.terminal import status
from skillyard_server.owner import Owner
from skillyard_server.registry.deployment import Deployment
from skillyard_server.registry.opening import serving
from skillyard_server.rpc.api import Api
from skillyard_server.rpc.server import Server
from skillyard_server.settings import Settings
from skillyard_server.site import Site
from skillyard_server.storage.database import StorageError
from skillyard_server.traces.recorder import recording
from skillyard_skills.private_files import make_output_private
from skillyard_skills.tokens import ANONYMOUS, NO_TOKEN

log = logging.getLogger("skillyard")

_LINK_SECONDS = 600  # For a link that went to a log, which others may come to read.


@command(*SERVER, stopping_is_normal=True)
async def up(
    source: Source,
    override: Annotated[
        str, Option(metavar="REASON", help="Serve edits and new models that fail the gate.")
    ] = "",
) -> int:
    """Run the server, the executor and the console until stopped."""
    from skillyard_server.console.server import console, metrics_port  # Slow to import.

    log.setLevel(logging.INFO)
    make_output_private()
    source = replace(source, falls_back=True)
    settings, folder, labels = source.settings, source.folder, source.labels
    async with contextlib.AsyncExitStack() as stack:
        site = stack.enter_context(contextlib.closing(Site(settings, folder.name)))
        owner = Owner(settings.data_dir)
        anyone = {NO_TOKEN: ANONYMOUS} if settings.allow_anonymous else {}
        site.tokens.unlisted = owner.holders | anyone
        _warn_of_clear_text(settings)
        server = Server(settings.tcp_port, settings.host, settings.server_tls, settings.socket)
        metrics = ""
        if (port := settings.metrics_port) is not None:
            exporting = metrics_port(server.metrics.page, settings.metrics_host, port)
            metrics = f", metrics on {await stack.enter_async_context(exporting)}"
        await server.start()
        stack.push_async_callback(server.stop)
        found = stack.enter_context(contextlib.ExitStack())
        found.enter_context(owner.found_at(server.addresses))
        starting = serving(
            site,
            folder,
            settings,
            status.progress,
            author=local_user(),
            calibration=source.calibration_file,
            labels=labels,
            learn=bool(source.learn),
            override=override.strip(),
        )
        # Bound before the models load, and closed before they go.
        front = await stack.enter_async_context(contextlib.AsyncExitStack())
        url = await front.enter_async_context(console(server.call, owner.sign_in, settings))
        deployment = await stack.enter_async_context(starting)
        engine = deployment.engine
        recorder = await stack.enter_async_context(recording(site, engine, settings))
        await stack.enter_async_context(_following(deployment, server.address))
        stack.callback(_log_batches, deployment, engine.inference.stats)
        # Last in, so that requests drain before the queues and the executor stop.
        stack.push_async_callback(front.aclose)
        stack.push_async_callback(server.stop)
        stack.callback(found.close)
        await server.serve(engine, Api(engine, site, deployment, recorder))
        executor = (await engine.get_release(GetReleaseRequest(), 0)).executor_address
        ready = f"Skillyard is ready on {server.address} (executor on {executor}{metrics})"
        link = owner.link(url, math.inf if sys.stdout.isatty() else _LINK_SECONDS)
        print(f"{ready}\nThe console is at {link}", flush=True)
        notify_ready()
        await asyncio.Event().wait()
    return 0


def _warn_of_clear_text(settings: Settings) -> None:
    with contextlib.suppress(ValueError):
        if settings.host == "localhost" or ipaddress.ip_address(settings.host).is_loopback:
            return
    if not settings.server_tls:
        log.warning(
            "Without --tls-cert, the SDK and commands of other machines send no token here, "
            "and other clients send theirs in the clear."
        )


@contextlib.asynccontextmanager
async def _following(deployment: Deployment, address: str) -> AsyncIterator[None]:
    await deployment.look(address)  # From here on, a change that is stored waits for us.
    following = asyncio.create_task(deployment.follow(address))
    try:
        yield
    finally:
        following.cancel()
        with contextlib.suppress(StorageError):
            deployment.site.servers.leave()


def _log_batches(deployment: Deployment, warm: Mapping[str, QueueStats]) -> None:
    for name, stats in deployment.engine.inference.stats.items():
        items, batches = stats.items - warm[name].items, stats.batches - warm[name].batches
        log.info("%s queue: %d requests in %d batches", name, items, batches)
