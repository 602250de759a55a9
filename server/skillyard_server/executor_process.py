"""Starts the executor as a child process, restarts it if it dies, and ends it with us."""

import asyncio
import contextlib
import logging
import subprocess
import sys
from collections.abc import AsyncIterator

from skillyard.errors import UnavailableError
from skillyard.grpc_backend import GrpcBackend
from skillyard_server.settings import Settings

log = logging.getLogger("skillyard")

_WATCH_SECONDS = 1.0
_STOP_SECONDS = 15.0


@contextlib.asynccontextmanager
async def executor_process(settings: Settings) -> AsyncIterator[GrpcBackend]:
    child = _Child(settings)
    async with contextlib.AsyncExitStack() as stack:
        stack.callback(child.stop)
        backend = GrpcBackend(await child.start(), "the executor")
        stack.push_async_callback(backend.close)
        stack.callback(asyncio.create_task(child.keep_alive()).cancel)
        yield backend


class _Child:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._port = settings.executor_port
        self._process: subprocess.Popen[bytes] | None = None

    async def start(self) -> str:
        """Returns the address that it listens on, which a restart keeps."""
        process = self._spawn()
        assert process.stdout
        line = (await asyncio.to_thread(process.stdout.readline)).decode().strip()
        word, _, rest = line.partition(" ")
        if word != "listening":
            raise UnavailableError(f"the executor did not start: {rest or 'it ended at once'}")
        self._port = int(rest.rpartition(":")[2])
        return rest

    async def keep_alive(self) -> None:
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            if self._process and (status := self._process.poll()) is not None:
                log.warning("the executor ended with status %s; starting it again", status)
                self.stop()
                try:
                    await self.start()
                except UnavailableError as error:
                    log.warning("%s", error)

    def stop(self) -> None:
        if self._process:
            with self._process as process:
                assert process.stdin
                process.stdin.close()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(_STOP_SECONDS)
                process.kill()

    def _spawn(self) -> subprocess.Popen[bytes]:
        settings = self._settings
        command = [sys.executable, "-P", "-m", "skillyard_skills.executor", f"--port={self._port}"]
        command += [f"--confirmation-seconds={settings.confirmation_seconds}"]
        command += [f"--environment={settings.environment}"]
        command += [f"--time-zone={settings.time_zone}"] if settings.time_zone else []
        command += [str(settings.skills.absolute()), str(settings.data_dir.absolute())]
        # In a session of its own, Ctrl-C does not reach it before our requests have drained.
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        return self._process
