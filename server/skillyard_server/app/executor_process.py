"""Starts the executor as a child process, restarts it if it dies or hangs, and ends it with us."""

import asyncio
import contextlib
import logging
import os
import secrets
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from pathlib import Path

from skillyard.errors import InvalidRequestError, TemporaryError, UnavailableError
from skillyard.transport.grpc_backend import GrpcBackend
from skillyard_protos.v1.trace_pb2 import Trace
from skillyard_server.app.executor_pipes import Pipes
from skillyard_server.settings import Settings
from skillyard_skills.access.tokens import OWNER, Keyring, hashed
from skillyard_skills.entities.table import Table
from skillyard_skills.executor.control import KEYRING, ReleaseFiles, ReleaseSet, table_line
from skillyard_skills.executor.serving import LOOPBACK
from skillyard_skills.pack import Pack

log = logging.getLogger("skillyard")

_WATCH_SECONDS = 1.0
_MISSED_CHECKS = 10  # Counted and not timed, so that a pause of our own is not held against it.
_STOP_SECONDS = 8.0  # It gives its calls five.
_ANSWER_SECONDS = 120.0
_EARLY_CALLS = 100


class ExecutorError(UnavailableError):
    """The executor could not be started."""


def initial_releases(pack: Pack, code: int = 0) -> ReleaseSet:
    """For the time before a release has been built, and so has an id."""
    return ReleaseSet(releases={"": ReleaseFiles(files=dict(pack.files), code=code)}, in_force=[""])


@contextlib.asynccontextmanager
async def executor_process(
    settings: Settings,
    releases: ReleaseSet,
    tables: Mapping[str, Table] | None = None,
    *,
    public: bool = False,
    waits: bool = True,
) -> AsyncIterator["ExecutorProcess"]:
    """We reach it through a socket that no other user can open.

    Only a `public` one has a port as well, and it refuses every call until `set_keyring`.
    Unless this `waits`, it is still starting until `ready` returns, while the caller loads models.
    """
    async with contextlib.AsyncExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="skillyard-"))
        child = ExecutorProcess(settings, releases, Path(folder, "executor"), public)
        child.tables = await asyncio.to_thread(lambda: dict(tables or {}))
        stack.callback(child.stop)
        stack.push_async_callback(child.close)
        child.begin()
        if waits:
            await child.ready()
        yield child


class ExecutorProcess(GrpcBackend):
    def __init__(
        self, settings: Settings, releases: ReleaseSet, socket: Path, public: bool
    ) -> None:
        self._secret = secrets.token_urlsafe(32)  # For the server's own calls.
        super().__init__(f"unix:{socket}", token=self._secret)
        self._peer = "the executor"
        self.address = ""
        """Where it serves the typed RPCs. A restart keeps it."""
        self.tables: dict[str, Table] = {}
        """What it is given whenever it starts, in place of the pack's files."""
        self._settings, self._releases, self._socket = settings, releases, socket
        self._port = settings.executor_port if public else -1
        self._early = deque[Trace](maxlen=_EARLY_CALLS)
        self._called: Callable[[Trace], None] = self._early.append
        self._keyring: Keyring | None = None
        self._pipes: Pipes | None = None
        self._keeping: asyncio.Task[None] | None = None
        self._sending_releases, self._sending_tokens = asyncio.Lock(), asyncio.Lock()

    async def start(self) -> None:
        lines = [await asyncio.to_thread(table_line, *each) for each in [*self.tables.items()]]
        pipes = self._pipes = Pipes(self._spawn(), lambda trace: self._called(trace))
        # A replaced release may no longer fit the folder, and must not hold it up.
        kept = {release: self._releases.releases[release] for release in self._releases.in_force}
        releases = self._releases.model_copy(update={"releases": kept})
        lines.append(releases.model_dump_json())
        word, rest = await _answer(pipes, pipes.send_releases("\n".join(lines)))
        if word != "listening":
            raise ExecutorError(f"the executor did not start: {rest or 'it ended at once'}")
        if self._port >= 0:
            self.address, self._port = rest, int(rest.rpartition(":")[2])
        await self._send_tokens()

    async def load_releases(self, releases: ReleaseSet) -> None:
        """Returns once the executor runs these releases."""
        # An unread answer would pass for the next one.
        await asyncio.shield(self._load_releases(releases))

    async def load_table(self, entity: str, table: Table) -> None:
        """Returns once the executor checks ids against it, or will when it has started again."""
        if self.tables.get(entity) is not table:
            await asyncio.shield(self._load_table(entity, table))

    async def set_keyring(self, keyring: Keyring) -> None:
        """Returns once the executor accepts no other token, even while it is loading releases."""
        own = {hashed(self._secret): OWNER}
        self._keyring = Keyring({**(keyring.principals or {}), **own})
        await asyncio.shield(self._send_tokens())

    def report_calls_to(self, called: Callable[[Trace], None]) -> None:
        self._called = called
        while self._early:
            called(self._early.popleft())

    def begin(self) -> None:
        self._keeping = asyncio.create_task(self.start())
        # Or asyncio would report its error, if another one keeps `ready` from being called.
        self._keeping.add_done_callback(lambda task: task.cancelled() or task.exception())

    async def ready(self) -> None:
        """From then on it is kept alive."""
        assert self._keeping
        await self._keeping
        self._keeping = asyncio.create_task(self._keep_alive())

    def stop(self) -> None:
        """For good. Its last calls have been reported when this returns."""
        if self._keeping:
            self._keeping.cancel()
        if self._pipes:
            self._pipes.stop(_STOP_SECONDS)

    async def _keep_alive(self) -> None:
        while True:
            assert self._pipes
            await self._watch(process := self._pipes.process)
            async with self._sending_releases:
                status = process.returncode
                log.warning("the executor ended with status %s; starting it again", status)
                self._pipes.stop(_STOP_SECONDS)
                try:
                    await self.start()
                except (UnavailableError, OSError) as error:
                    log.warning("%s", error)

    async def _watch(self, process: subprocess.Popen[bytes]) -> None:
        """Returns once it has ended. One that is alive and answers nothing is made to."""
        missed = 0
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            if process.poll() is not None:
                return
            try:
                await self.reach(_WATCH_SECONDS)
                missed = 0
            except TemporaryError:
                if (missed := missed + 1) == _MISSED_CHECKS:
                    log.warning("the executor has stopped answering; ending it")
                    process.kill()

    async def _load_releases(self, releases: ReleaseSet) -> None:
        async with self._sending_releases:
            pipes = self._pipes
            assert pipes
            earlier, self._releases = self._releases, releases  # What a restart begins with.
            word, rest = await _answer(pipes, pipes.send_releases(releases.model_dump_json()))
            if word == "error":
                self._releases = earlier
                raise InvalidRequestError(f"the executor cannot load it: {rest}")
        if word != "ok":
            raise UnavailableError("the executor is not running; it is being started again")

    async def _load_table(self, entity: str, table: Table) -> None:
        line = await asyncio.to_thread(table_line, entity, table)
        async with self._sending_releases:
            assert self._pipes
            self.tables[entity] = table
            await _answer(self._pipes, self._pipes.send_releases(line))

    async def _send_tokens(self) -> None:
        """One that has ended accepts no token, and is told when it starts again."""
        async with self._sending_tokens:
            if self._keyring and (pipes := self._pipes):
                await _answer(pipes, pipes.send_tokens(KEYRING.dump_json(self._keyring).decode()))

    def _spawn(self) -> subprocess.Popen[bytes]:
        settings = self._settings
        self._socket.parent.mkdir(mode=0o700, exist_ok=True)
        command = [sys.executable, "-P", "-m", "skillyard_skills.executor"]
        command += [str(settings.skills.absolute()), str(settings.data_dir.absolute())]
        command += [f"--port={self._port}", f"--socket={self._socket}"]
        command += [f"--host={settings.host if settings.executor_port else LOOPBACK}"]
        command += [f"--confirmation-seconds={settings.confirmation_seconds}"]
        command += [f"--environment={settings.environment}", "--await-releases"]
        command += [f"--time-zone={settings.time_zone}"] if settings.time_zone else []
        command += ["--report-calls"] if settings.traces else []
        if tls := settings.server_tls:
            command += ["--tls", *(str(path) for path in vars(tls).values() if path)]
        env = os.environ | {"SKILLYARD_DATABASE": settings.database_url or ""}
        env["SKILLYARD_JOURNAL_KEY"] = settings.journal_key.get_secret_value()
        env["SKILLYARD_SHADOW"] = str(settings.shadow)
        for secret in ("SKILLYARD_TOKEN", "SKILLYARD_MODEL_KEY", "SKILLYARD_MODEL_URL"):
            env.pop(secret, None)
        # In a session of its own, Ctrl-C does not reach it before our requests have drained.
        return subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True, env=env
        )


async def _answer(pipes: Pipes, exchange: Awaitable[str]) -> tuple[str, str]:
    try:
        async with asyncio.timeout(_ANSWER_SECONDS):  # No new task: a first line must stay first.
            word, _, rest = (await exchange).partition(" ")
    except TimeoutError:
        pipes.process.kill()
        return "", "it did not answer in time"
    return word, rest
