"""Where the RPCs of a command that operates a server go."""

import contextlib
import functools
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import replace
from typing import Any

from google.protobuf.message import Message

from skillyard import InvalidRequestError
from skillyard.pipeline import Pipeline
from skillyard.transport.deadline import DEFAULT_TIMEOUT, Deadline
from skillyard.transport.grpc_backend import GrpcBackend
from skillyard.transport.owner import exact_address, owner_token
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.api.dispatch import Api
from skillyard_server.api.service import NoModelsError
from skillyard_server.app.context import Context, local_user
from skillyard_server.app.lone_executor import lone_executor
from skillyard_server.app.startup import start_stable_release, store_first_release
from skillyard_server.registry.servers import Servers
from skillyard_server.registry.store import Registry
from skillyard_server.routing.access import Requester
from skillyard_server.storage.site import Site, stored_sites
from skillyard_skills.storage.private_files import OWNER_FILE

_TIMEOUT = 3600.0  # The gate may take long with a language model on a CPU.


class AdminClient:
    """With a target, RPCs go there. Without, they are answered here from the data folder; those
    that need models go to this machine's server, or else the models are loaded."""

    def __init__(self, context: Context) -> None:
        self.context, self._stack = context, contextlib.AsyncExitStack()
        self._answer: Callable[[Message], Coroutine[Any, Any, Any]] | None = None
        self._backend: GrpcBackend | None = None
        self._own_skills: Mapping[str, Skill] | None = None

    @functools.cached_property
    def site_name(self) -> str:
        settings = self.context.settings
        names = stored_sites(settings.data_dir)
        if "skills" in settings.model_fields_set or settings.database or not names:
            return self.context.folder.name
        if len(names) > 1:
            running = [name for name in names if _servers_here(self._open(name))]
            if len(running) != 1:
                listed = ", ".join(names)
                raise InvalidRequestError(
                    f"{settings.data_dir} holds {listed}; give --skills or --target"
                )
            names = running
        return names[0]

    @functools.cached_property
    def site(self) -> Site:
        site, settings = self._open(self.site_name), self.context.settings
        state = (registry := Registry(site.registry_db)).state()
        if state.path and not settings.database and "skills" not in settings.model_fields_set:
            flags = {**self.context.flags, "skills": state.path}
            self.context = replace(self.context, flags=flags, uses_stored=False)
        if not state.stable:
            if self.context.folder.name != self.site_name:
                raise InvalidRequestError(f"{self.site_name} has never been served; give --skills")
            store_first_release(registry, self.context.folder, local_user())
        return site

    async def call(self, request: Message) -> Any:
        if self._answer is None:
            target = self.context.target
            self._answer = self._through(self._remote(target)) if target else self._local()
        try:
            return await self._answer(request)
        except NoModelsError:
            self._answer = await self._with_models()
            return await self._answer(request)

    async def reach_executor(self) -> None:
        """From now on RPCs go to a server or, if none runs, to an executor started for them."""
        target, token = self.context.target, self.context.settings.credentials["token"]
        backend = self._remote(target) if target else self._server_here()
        if backend is None:
            site = self.site  # It may change the context.
            starting = lone_executor(site, self.context.folder, self.context.settings)
            executor, pack = await self._stack.enter_async_context(starting)
            backend = executor.on_behalf_of(f"Bearer {token}") if token else executor
            self._own_skills = {skill.id: skill for skill in pack.skills}
        self._answer = self._through(backend)

    @property
    def owns_executor(self) -> bool:
        """If so, its jobs end with this process."""
        return self._own_skills is not None

    async def skills(self, caller: str) -> Mapping[str, Skill]:
        """After `reach_executor`."""
        if self._own_skills is not None:
            return self._own_skills
        assert self._backend
        return (await Pipeline(self._backend).catalog(Deadline(DEFAULT_TIMEOUT), caller)).skills

    async def pages(self, request: Any, limit: int | None = None) -> Any:
        """The first response, with the items of all pages, up to `limit`, in its first field."""
        request.page_size = min(limit or 1000, 1000)
        first = page = await self.call(request)
        items = getattr(first, name := first.DESCRIPTOR.fields[0].name)
        while page.next_page_token and (limit is None or len(items) < limit):
            request.page_token = page.next_page_token
            items.extend(getattr(page := await self.call(request), name))
        del items[len(items) if limit is None else limit :]
        first.ClearField("next_page_token")
        return first

    async def aclose(self) -> None:
        await self._stack.aclose()

    def _open(self, name: str) -> Site:
        return self._stack.enter_context(contextlib.closing(Site(self.context.settings, name)))

    def _remote(self, target: str, token: str = "") -> GrpcBackend:
        credentials = self.context.settings.credentials
        if not self.context.target:  # It is this machine's server, by whatever name.
            credentials["tls"] = credentials["tls"] or False
        backend = GrpcBackend(target, token=credentials["token"] or token, tls=credentials["tls"])
        self._stack.push_async_callback(backend.close)
        return backend

    def _through(self, backend: GrpcBackend) -> Any:
        self._backend = backend
        return functools.partial(backend.call, timeout=_TIMEOUT)

    def _local(self, deployment: Any = None) -> Any:
        api = Api(None, self.site, deployment, folder=lambda: self.context.folder)
        return functools.partial(api.call, requester=Requester(name=local_user()), timeout=_TIMEOUT)

    def _server_here(self) -> GrpcBackend | None:
        for server in _servers_here(self.site):
            port = server.address.rpartition(":")[2]
            everywhere = server.address.startswith(("0.0.0.0:", "[::]:"))
            target, token = f"localhost:{port}" if everywhere else server.address, ""
            if not owner_token(target):  # It has another home folder, as a service does.
                target = exact_address(target)
                with contextlib.suppress(OSError):
                    token = (self.context.settings.data_dir / OWNER_FILE).read_text()
            return self._remote(target, token)
        return None

    async def _with_models(self) -> Any:
        if server := self._server_here():
            return self._through(server)
        starting = start_stable_release(
            self.site, self.context.folder, self.context.settings, self.context.progress
        )
        return self._local(await self._stack.enter_async_context(starting))


def _servers_here(site: Site) -> list[Any]:
    return Servers(Registry(site.registry_db)).on_this_machine()
