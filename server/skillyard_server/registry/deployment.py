"""Makes this process, and its executor, serve what the registry says."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from cachetools import LRUCache

from skillyard.errors import InvalidRequestError, SkillyardError, UnavailableError
from skillyard_server.observability.progress import Progress, silent
from skillyard_server.registry.entities import LiveTables
from skillyard_server.registry.servers import HEARTBEAT_SECONDS, Servers, after_storing
from skillyard_server.registry.store import Registry, Snapshot, State
from skillyard_server.registry.tokens import Tokens
from skillyard_server.routing.live import LiveReleases
from skillyard_server.storage.database import StorageError
from skillyard_server.storage.site import Site
from skillyard_skills.access.tokens import Keyring, Principal
from skillyard_skills.executor.control import ReleaseFiles, ReleaseSet
from skillyard_skills.pack import Files, Pack, PackError, load_and_warn, revised
from skillyard_skills.pack.model import digest

if TYPE_CHECKING:
    from skillyard_server.release.release import Release
    from skillyard_server.routing.engine import Engine

log = logging.getLogger("skillyard")

_POLL_SECONDS = 0.5


class Deployment:
    """`engine` begins with the stable release of `state`, on the contracts of `folder`."""

    def __init__(
        self, site: Site, state: State, folder: Pack, engine: "Engine", progress: Progress = silent
    ) -> None:
        self.site, self.engine, self._progress = site, engine, progress
        self.settings = engine.settings
        self.registry = Registry(site.registry_db)
        self.servers, self.tables = Servers(self.registry), LiveTables(self.registry, engine)
        self.unlisted: Mapping[str, Principal] = {}
        """Whom this process admits beside the registry's tokens: its owner, and perhaps anyone."""
        self.job = ("", 0, 0)
        """The latest word of `progress`."""
        self.state, self.folder = replace(state, revision=-1), folder
        self.keyring = Keyring({})  # Shut until the first `sync`.
        self._executor = engine.executor
        self._tokens_revision = -1
        self._errors = dict.fromkeys(["tokens", "releases", "files", "refreshes"], "")
        self._reported = (-1, -1, 0.0)
        # Tokens are followed apart from releases, so that no revocation waits for a build.
        self._syncing, self._syncing_tokens = asyncio.Lock(), asyncio.Lock()
        self._reporting = asyncio.Lock()
        self._built = LRUCache[tuple[int, int], "Release"](2)
        engine.live = LiveReleases(_stamped(engine.release, state.code, state.stable))

    @property
    def last_error(self) -> str:
        """Why the registry is not being followed, if it is not."""
        return next(filter(None, self._errors.values()), "")

    def progress(self, job: str, done: int, total: int) -> None:
        self.job = job, done, total
        self._progress(job, done, total)

    async def release(self, number: int) -> "Release":
        """Any stored release's files, on the present models and contracts."""
        return await self._release(number, self.folder, self.state.code)

    async def pack_of(self, files: Files, folder: Pack | None = None) -> Pack:
        try:
            return await asyncio.to_thread(revised, folder or self.folder, files)
        except PackError as error:
            raise InvalidRequestError(str(error)) from error

    async def build(
        self, snapshot: Snapshot, folder: Pack, code: int, like: "Release | None" = None
    ) -> "Release":
        pack, stored = await self.pack_of(snapshot.pack_files, folder), snapshot.calibration
        builder = self.engine.builder(pack, stored, self.progress, like)
        return _stamped(await builder.restore(stored, snapshot.fitted), code)

    async def reloaded(self) -> Pack:
        try:
            folder = await asyncio.to_thread(load_and_warn, self.folder.path)
            folder.tables.share(self.folder.tables)
            await asyncio.to_thread(dict, folder.tables)  # Reads the file of a new table.
        except PackError as error:
            raise InvalidRequestError(str(error)) from error
        if folder.name != self.folder.name:
            raise InvalidRequestError("the pack has been renamed, which takes a restart")
        return folder

    @contextlib.asynccontextmanager
    async def staged(self, draft: "Release") -> AsyncIterator[None]:
        """Has the executor load a release that nobody is served yet, and forget it on a failure."""
        async with self._syncing:
            await self._sync_executor(self.engine.live.in_force, draft)
        try:
            yield
        except SkillyardError:
            async with self._syncing:
                await self._sync_executor(self.engine.live.in_force)
            raise

    async def try_loading(self, draft: "Release") -> None:
        """Raises what publishing would, and leaves the executor as it was."""
        async with self._syncing:
            await self._sync_executor(self.engine.live.in_force, draft)
            await self._sync_executor(self.engine.live.in_force)

    def remember(self, draft: "Release", number: int) -> "Release":
        release = self._built[number, draft.code] = replace(draft, number=number)
        return release

    async def sync_tokens(self) -> None:
        async with self._syncing_tokens:
            revision = (await asyncio.to_thread(self.registry.state)).revision
            if revision != self._tokens_revision:
                issued = await asyncio.to_thread(Tokens(self.registry).principals)
                self.keyring = Keyring({**issued, **self.unlisted})
                if self._executor:
                    await self._executor.set_keyring(self.keyring)
                self._tokens_revision = revision

    async def sync(self, folder: Pack | None = None) -> None:
        """`folder` is what a reload has just read."""
        async with self._syncing:
            state = await asyncio.to_thread(self.registry.state)
            if state == self.state:
                return
            reloads = state.code != self.state.code
            folder = (folder or await self.reloaded()) if reloads else self.folder
            await self.tables.take_up(folder)
            numbers = filter(None, [state.stable, state.canary])
            releases = [await self._release(n, folder, state.code) for n in numbers]
            with contextlib.suppress(UnavailableError):  # A dead one is told when it starts again.
                await self._sync_executor(releases)
            self.engine.live.swap(releases[0], releases[1] if state.canary else None, state.percent)
            self.state, self.folder = state, folder
            await self.sync_tokens()  # Last, since at a start it is what lets callers in.

    async def settle(self, folder: Pack | None = None) -> None:
        """Returns once a change that was just stored is in force everywhere."""
        with after_storing():
            await self.sync(folder)
        await self.servers.caught_up()

    @contextlib.asynccontextmanager
    async def following(self, address: str) -> AsyncIterator[None]:
        """Takes up what other processes store, and says how far it has come."""
        syncs: dict[str, Callable[[], Awaitable[None]]] = {
            "tokens": self.sync_tokens,
            "releases": self.sync,
        }
        for name, sync in syncs.items():  # From here on, a change that is stored waits for us.
            await self._poll(name, sync, address)
        syncs["files"] = lambda: self.tables.take_files(self.folder)
        syncs["refreshes"] = lambda: self.tables.refresh_due(self.engine.release.pack)
        tasks = [asyncio.create_task(self._keep_polling(*each, address)) for each in syncs.items()]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            with contextlib.suppress(StorageError):
                self.servers.leave()

    async def follow_unseen(self) -> None:
        """For a worker, until it is cancelled: no change that is stored waits for it."""
        await self._keep_polling("releases", self.sync, "")

    async def _keep_polling(
        self, name: str, sync: Callable[[], Awaitable[None]], address: str
    ) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS * (10 if self._errors[name] else 1))
            await self._poll(name, sync, address)

    async def _poll(self, name: str, sync: Callable[[], Awaitable[None]], address: str) -> None:
        try:
            await sync()
            if address and await self._report(address):
                await sync()  # Whoever stored something just now did not know to wait for us.
            self._errors[name] = ""
        except Exception as error:  # Whatever it is, revocations must still get through.
            if str(error) not in self._errors.values():
                log.warning("%s; routing goes on", error)
            self._errors[name] = str(error)

    async def _report(self, address: str) -> bool:
        """Whether there was anything to report."""
        async with self._reporting:
            revisions = self.state.revision, self._tokens_revision
            report = *revisions, time.monotonic() // HEARTBEAT_SECONDS
            if report == self._reported:
                return False
            path = str(self.folder.path.resolve())
            await asyncio.to_thread(self.servers.report, address, path, *revisions)
            self._reported = report
            return True

    async def _release(self, number: int, folder: Pack, code: int) -> "Release":
        for release in (*self.engine.live.served, *self._built.values()):
            if (release.number, release.code) == (number, code):
                return release
        snapshot = await asyncio.to_thread(self.registry.snapshot, number)
        release = await self.build(snapshot, folder, code)
        if not await asyncio.to_thread(
            self.registry.store_first_fit, number, snapshot, release.fitted
        ):
            return await self._release(number, folder, code)
        return self.remember(release, number)

    async def _sync_executor(self, in_force: "list[Release]", *staged: "Release") -> None:
        if self._executor:
            files = {
                release.id: ReleaseFiles(files=dict(release.pack.files), code=release.code)
                for release in (*self.engine.live.served, *in_force, *staged)
            }
            ids = [release.id for release in in_force]
            await self._executor.load_releases(ReleaseSet(releases=files, in_force=ids))


def _stamped(release: "Release", code: int, number: int = 0) -> "Release":
    """The same words on other code are another release."""
    own = digest(f"{release.id} {code}")[: len(release.id)] if code else release.id
    return replace(release, id=own, code=code, number=number)
