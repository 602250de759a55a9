"""Where a command's answers come from: a running server, or an engine started for the purpose."""

import contextlib
import difflib
import getpass
import logging
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from skillyard import AsyncClient, Backend, InvalidRequestError, NotFoundError
from skillyard.transport.grpc_backend import GrpcBackend
from skillyard_server.app.engine import ModelLoader, start_engine
from skillyard_server.app.first_refresh import fill_empty_tables
from skillyard_server.app.folder_gate import (
    FolderGate,
    calibration_to_serve,
    folder_to_serve,
    old_calibration_file,
)
from skillyard_server.app.recording import recording
from skillyard_server.labels import Label, read_labels
from skillyard_server.labels.entities import labelled_by_id
from skillyard_server.observability.progress import Progress, silent
from skillyard_server.registry.entity_files import serve_stored
from skillyard_server.registry.entity_store import EntityStore
from skillyard_server.registry.folder import FolderMerge, merge_folder
from skillyard_server.registry.store import Registry
from skillyard_server.release.calibration import Calibration
from skillyard_server.settings import Settings
from skillyard_server.storage.database import StorageError
from skillyard_server.storage.site import Site, is_stored
from skillyard_server.traces.secrets import without_secrets
from skillyard_skills.executor.shadow import is_served_in_shadow
from skillyard_skills.pack import Pack, load_and_warn

if TYPE_CHECKING:
    from skillyard_server.routing.engine import Engine

log = logging.getLogger("skillyard")


@dataclass(frozen=True)
class Context:
    flags: Mapping[str, Any]
    """Settings by name; None where the flag was not given."""
    target: str | None = None
    calibrate: Path | None = None
    learn: Path | None = None
    uses_stored: bool = True
    """Whether what is stored applies: published edits, and a calibration if no rows are given."""
    falls_back: bool = False
    """Whether the stable release stands in for a folder whose cards cannot be read."""
    stores_rows: bool = False
    progress: Progress = silent

    @cached_property
    def settings(self) -> Settings:
        try:
            return Settings(**{name: v for name, v in self.flags.items() if v is not None})
        except ValidationError as error:
            fault = error.errors()[0]
            unknown = fault["type"] == "extra_forbidden"
            raise InvalidRequestError(
                " ".join(["setting", *map(str, fault["loc"])])
                + f": {'there is none of that name' if unknown else fault['msg']}"
            ) from None

    @cached_property
    def folder(self) -> Pack:
        """The pack as it is on disk."""
        settings = self.settings
        return folder_to_serve(settings) if self.falls_back else load_and_warn(settings.skills)

    @property
    def pack(self) -> Pack:
        return self._merge.pack if self._merge else self.folder

    @cached_property
    def labels(self) -> list[Label]:
        if self.calibrate and self.learn:
            raise InvalidRequestError("give --calibrate or --learn; --learn calibrates too")
        path, limit = self.calibrate or self.learn, self.settings.max_text_length
        rows = read_labels(path, self.pack.skills, limit) if path else []
        rows = [labelled_by_id(row, self.pack) for row in rows]
        return without_secrets(rows, self.pack) if self.stores_rows else rows

    def store(self, calibration: Calibration) -> None:
        with self._site() as site:
            Registry(site.registry_db).add_calibration(local_user(), calibration)

    def for_measuring(self) -> "Context":
        """With `--skills`, a command that measures depends on its arguments alone."""
        return replace(self, uses_stored=self.flags.get("skills") is None)

    @contextlib.asynccontextmanager
    async def engine(self, *, executing: bool) -> AsyncIterator["Engine"]:
        """One that is `executing` takes the folder's edits only if they pass the gate."""
        settings = self.settings
        if is_served_in_shadow(settings.data_dir, self.folder.name):
            settings = settings.model_copy(update={"shadow": True})
        await fill_empty_tables(self.pack, settings, executing=executing)
        async with contextlib.aclosing(ModelLoader()) as loader:
            merge = self._merge and await self._to_serve(self._merge, loader, executing)
            stored = merge.snapshot.calibration if merge and not self.labels else None
            async with start_engine(
                merge.pack if merge else self.folder,
                settings,
                executing=executing,
                labels=self.labels,
                learn=bool(self.learn),
                stored=stored,
                fitted=merge.snapshot.fitted if merge else None,
                progress=self.progress,
                loader=loader,
            ) as engine:
                release = engine.release
                # Until there is a release to hold it, a new fit is kept so, and happens once.
                new = (
                    stored and stored.fitted != release.fitted and not release.fitted.without_model
                )
                if merge and not merge.stable and stored and new:
                    with contextlib.suppress(StorageError):
                        self.store(stored.updated(**dict(release.fitted)))
                if merge and merge.snapshot == merge.stable:
                    engine.live.swap(replace(release, number=merge.state.stable))
                yield engine

    @contextlib.asynccontextmanager
    async def backend(self, *, executing: bool) -> AsyncIterator[Backend]:
        async with contextlib.AsyncExitStack() as stack:
            if self.target:
                self.check_only_a_target()
                remote = GrpcBackend(self.target, **self.settings.credentials)
                stack.push_async_callback(remote.close)
                yield remote
                return
            bound = any(each.bound for each in self.pack.skills)
            engine = await stack.enter_async_context(self.engine(executing=executing and bound))
            if executing:
                await self._record(engine, stack)
            yield engine

    @contextlib.asynccontextmanager
    async def client(
        self,
        *,
        executing: bool,
        skill: str | None = None,
        caller: str = "",
        roles: Sequence[str] | None = None,
        timeout: float = 60.0,
    ) -> AsyncIterator[AsyncClient]:
        """`skill` is checked first, so that a slip costs no start-up and fails no row.

        Only a client that is `executing` leaves traces.
        """
        if not self.target:
            _check_skill(skill, self.pack.entries)
        async with self.backend(executing=executing) as backend:
            client = AsyncClient(
                backend, caller=caller, roles=roles or [], timeout=timeout, trace=executing
            )
            if self.target:
                _check_skill(skill, [each.id for each in await client.skills()])
            yield client

    def check_only_a_target(self) -> None:
        local = {**self.flags, "calibrate": self.calibrate, "learn": self.learn}
        local |= {"data_dir": None, "config": None}
        if given := [name.replace("_", "-") for name, value in local.items() if value is not None]:
            raise InvalidRequestError(f"--{given[0]} has no effect with --target; give it to `up`")

    @cached_property
    def _merge(self) -> FolderMerge | None:
        """The stable release with the folder's edits, if anything has been stored."""
        old_file = old_calibration_file(self.settings, self.folder)
        if self.uses_stored and (is_stored(self.settings, self.folder.name) or old_file.is_file()):
            with self._site() as site:
                serve_stored(EntityStore(registry := Registry(site.registry_db)), self.folder)
                return merge_folder(registry, self.folder)
        return None

    async def _to_serve(self, merge: FolderMerge, loader: ModelLoader, gated: bool) -> FolderMerge:
        settings = self.settings
        with self._site() as site:
            calibration = None if self.labels else calibration_to_serve(site, settings, merge.pack)
            if not gated:
                return merge.with_calibration(calibration)
            gate = FolderGate(site, settings, self.progress, loader)
            return await gate.passed(merge, calibration)

    def _site(self) -> contextlib.closing[Site]:
        return contextlib.closing(Site(self.settings, self.folder.name))

    async def _record(self, engine: "Engine", stack: contextlib.AsyncExitStack) -> None:
        try:
            site = stack.enter_context(self._site())
            await stack.enter_async_context(recording(site, engine))
        except StorageError as error:
            log.warning("No trace is kept: %s", error)


def local_user() -> str:
    with contextlib.suppress(KeyError, OSError):
        return f"{getpass.getuser()} (local)"
    return "(local)"


def _check_skill(skill: str | None, known: Collection[str]) -> None:
    if skill is not None and skill not in known:
        near = difflib.get_close_matches(skill, known, 1)
        raise NotFoundError(f"there is no skill {skill!r}" + "".join(f"; try {n}" for n in near))
