"""Starts a whole server, and takes it down. The order of both is here and nowhere else."""

import asyncio
import contextlib
import ipaddress
import logging
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass
from functools import partial

from skillyard_batching import QueueStats
from skillyard_server.api.dispatch import Api
from skillyard_server.api.grpc_server import Server
from skillyard_server.app.breakage import warning_of_broken_releases
from skillyard_server.app.context import Context, local_user
from skillyard_server.app.owner import Owner
from skillyard_server.app.recording import recording
from skillyard_server.app.startup import start_deployment
from skillyard_server.app.warming import warm_up
from skillyard_server.console.server import console, metrics_port
from skillyard_server.models.hub import ModelError
from skillyard_server.models.interface import Models
from skillyard_server.registry.deployment import Deployment
from skillyard_server.settings import Settings
from skillyard_server.storage.site import Site
from skillyard_skills.access.tokens import ANONYMOUS, NO_TOKEN
from skillyard_skills.executor.shadow import shadow_lock

log = logging.getLogger("skillyard")


@dataclass(frozen=True)
class RunningServer:
    address: str
    executor_address: str
    metrics_address: str
    """Empty if they are not served."""
    console_link: Callable[[float], str]
    """A link that signs the owner in once, within so many seconds."""


@contextlib.asynccontextmanager
async def start_server(context: Context, override: str) -> AsyncIterator[RunningServer]:
    """`override` is the reason to serve edits or new models that fail the gate."""
    settings, folder, labels = context.settings, context.folder, context.labels
    async with contextlib.AsyncExitStack() as stack:
        site = stack.enter_context(contextlib.closing(Site(settings, folder.name)))
        if settings.shadow:
            stack.enter_context(shadow_lock(settings.data_dir, folder.name))
        owner = Owner(settings.data_dir)
        anyone = {NO_TOKEN: ANONYMOUS} if settings.allow_anonymous else {}
        _warn_of_clear_text(settings)
        server = Server(settings.tcp_port, settings.host, settings.server_tls, settings.socket)
        metrics = ""
        if (port := settings.metrics_port) is not None:
            exporting = metrics_port(server.metrics.page, settings.metrics_host, port)
            metrics = await stack.enter_async_context(exporting)
        await server.start()
        stack.push_async_callback(server.stop)
        found = stack.enter_context(contextlib.ExitStack())
        found.enter_context(owner.found_at(server.addresses))
        starting = start_deployment(
            site,
            folder,
            settings,
            context.progress,
            author=local_user(),
            labels=labels,
            learn=bool(context.learn),
            override=override,
            unlisted=owner.principals | anyone,
        )
        # Bound before the models load, and closed before they go.
        front = await stack.enter_async_context(contextlib.AsyncExitStack())
        url = await front.enter_async_context(console(server.call, owner.sign_in, settings))
        async with warning_of_broken_releases(site, folder):
            deployment = await stack.enter_async_context(starting)
        engine = deployment.engine
        from skillyard_server.app.worker_processes import worker_processes  # Slow to import.

        workers = await stack.enter_async_context(worker_processes(engine))
        await warm_up(engine, context.progress)
        recorder = await stack.enter_async_context(recording(site, engine))
        if recorder:
            await asyncio.to_thread(recorder.open)
        await stack.enter_async_context(deployment.following(server.address))
        stack.callback(_log_batches, deployment, engine.models.stats)
        # Last in, so that requests drain before the queues and the executor stop.
        stack.push_async_callback(front.aclose)
        stack.push_async_callback(server.stop)
        stack.callback(found.close)
        await server.serve(engine, Api(engine, site, deployment, recorder, workers=workers))
        executor = engine.executor.address if engine.executor else ""
        async with _until_failure(engine.models):
            link = partial(owner.link, settings.console_url.rstrip("/") or url)
            yield RunningServer(server.address, executor, metrics, link)


@contextlib.asynccontextmanager
async def _until_failure(models: Models) -> AsyncIterator[None]:
    """Ends its body with ModelError, so that the server stops and its supervisor starts another."""
    loop = asyncio.get_running_loop()
    body = asyncio.timeout(None)

    def interrupt() -> None:
        with contextlib.suppress(RuntimeError):  # The body has ended already.
            body.reschedule(loop.time())

    try:
        async with body:
            models.failure.add_done_callback(lambda _: loop.call_soon_threadsafe(interrupt))
            yield
    except TimeoutError:
        if body.expired():
            raise ModelError(models.failure.result()) from None
        raise


def _warn_of_clear_text(settings: Settings) -> None:
    with contextlib.suppress(ValueError):
        if settings.host == "localhost" or ipaddress.ip_address(settings.host).is_loopback:
            return
    if not settings.server_tls:
        log.warning(
            "Without --tls-cert, the SDK and commands of other machines send no token here, "
            "and other clients send theirs in the clear."
        )


def _log_batches(deployment: Deployment, warm: Mapping[str, QueueStats]) -> None:
    for name, stats in deployment.engine.models.stats.items():
        items, batches = stats.items - warm[name].items, stats.batches - warm[name].batches
        log.info("%s queue: %d requests in %d batches", name, items, batches)
