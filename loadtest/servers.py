"""Starts the real `skillyard up` for a benchmark, and calls it."""

import asyncio
import contextlib
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Coroutine, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import psutil
from google.protobuf.message import Message

from skillyard.sync_client import shared_loop
from skillyard.transport.grpc_backend import GrpcBackend
from skillyard.transport.owner import owner_token
from skillyard_protos.status import AUTHORIZATION_KEY

PROGRAM = Path(sys.executable).with_name("skillyard")


@dataclass(frozen=True)
class Running:
    process: psutil.Process
    address: str
    start_seconds: float

    @property
    def memory(self) -> int:
        """Resident bytes, with its children's."""
        return sum(each.memory_info().rss for each in (self.process, *self.process.children()))


@contextlib.contextmanager
def listening(*command: str | Path, env: dict[str, str] | None = None) -> Iterator[Running]:
    """`command` prints its address once it is ready."""
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as process:
        try:
            assert process.stdout
            if not (address := re.search(r"127\.0\.0\.1:\d+", process.stdout.readline())):
                sys.exit("the server did not start")
            yield Running(psutil.Process(process.pid), address[0], time.perf_counter() - began)
        finally:
            process.terminate()


@contextlib.contextmanager
def skillyard_up(
    *flags: str, data_dir: Path | None = None, env: dict[str, str] | None = None
) -> Iterator[Running]:
    with tempfile.TemporaryDirectory(prefix="skillyard-") as scratch:
        own = ("up", "--port=0", f"--data-dir={data_dir or scratch}")
        with listening(PROGRAM, *own, *flags, env=env) as running:
            yield running


def as_owner(target: str) -> tuple[tuple[str, str], ...]:
    """The metadata with which a generated stub calls this user's own server."""
    return ((AUTHORIZATION_KEY, f"Bearer {owner_token(target)}"),)


class Caller:
    """Makes any RPC from any thread, and waits for the answer."""

    def __init__(self, target: str, **credentials: Any) -> None:
        async def connect() -> GrpcBackend:
            return GrpcBackend(target, **credentials)

        self._backend = self._wait(connect())

    def __call__(self, request: Message, timeout: float = 600) -> Any:
        return self._wait(self._backend.call(request, timeout))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._wait(self._backend.close())

    def _wait(self, work: Coroutine[Any, Any, Any]) -> Any:
        return asyncio.run_coroutine_threadsafe(work, shared_loop()).result()
