"""What the services for operating a server have in common."""

import asyncio
from collections.abc import Callable

from skillyard.errors import UnavailableError
from skillyard_protos.v1.trace_pb2 import Trace
from skillyard_server.feedback.store import FeedbackStore
from skillyard_server.registry.deployment import Deployment
from skillyard_server.registry.servers import Servers
from skillyard_server.registry.store import Registry
from skillyard_server.registry.tokens import Tokens
from skillyard_server.storage.site import Site
from skillyard_server.traces.recorder import Recorder
from skillyard_server.traces.store import TraceStore
from skillyard_skills.pack import Pack, revised


class NoModelsError(UnavailableError):
    """The command line then loads them, and asks again."""


class Service:
    """Each RPC is a method of the same name in snake case, which takes the request and a
    `Requester`. One that is not async runs on a thread.

    A command that runs no server has no `deployment` and no `recorder`, and reads the `folder`.
    """

    def __init__(
        self,
        site: Site,
        deployment: Deployment | None,
        recorder: Recorder | None,
        folder: Callable[[], Pack] | None = None,
    ) -> None:
        self.site, self.recorder = site, recorder
        self._deployment, self._folder = deployment, folder
        self.registry = registry = Registry(site.registry_db)
        self.tokens, self.servers = Tokens(registry), Servers(registry)
        self.feedback = FeedbackStore(registry)

    @property
    def traces(self) -> TraceStore:
        return TraceStore(self.site.traces_db)

    @property
    def deployment(self) -> Deployment:
        if self._deployment is None:
            raise NoModelsError("no model is loaded")
        return self._deployment

    @property
    def folder(self) -> Pack:
        return self._folder() if self._folder and not self._deployment else self.deployment.folder

    def packs(self) -> tuple[Pack, Pack]:
        """The stable release's, and the canary's or else that one again."""
        if self._deployment:
            in_force = self._deployment.engine.live.in_force
            return in_force[0].pack, in_force[-1].pack
        registry = self.registry
        state = registry.state()
        stable, latest = (registry.snapshot(n).pack_files for n in (state.stable, state.latest))
        return revised(self.folder, stable), revised(self.folder, latest)

    async def settle(self) -> None:
        await (self._deployment.settle() if self._deployment else self.servers.caught_up())

    async def trace(self, trace_id: str) -> Trace:
        await self.flush_traces()
        return await asyncio.to_thread(lambda: self.traces.all_of(trace_id)[0])

    async def flush_traces(self) -> None:
        if self.recorder:
            await self.recorder.flush()
