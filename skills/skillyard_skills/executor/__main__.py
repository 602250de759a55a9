"""The executor's process: `python -m skillyard_skills.executor PACK DATA_DIR`.

It prints one line, `listening HOST:PORT` or `error MESSAGE`, and serves until its standard input
closes. The pipe closes however the parent ends, so the executor never outlives it. Each line of
input is `ReleaseSet` or `table ENTITY ROWS`, which is answered with `ok` or `error MESSAGE`, or
`tokens KEYRING`, which is answered with `tokens` even while releases are being loaded. Tables that
come before the first releases get no answer. With `--report-calls` it prints
`began|ended NUMBER TRACE` about each call.
"""

import argparse
import asyncio
import base64
import contextlib
import gc
import logging
import os
import signal
import sys
from functools import partial
from pathlib import Path
from typing import TextIO
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

if __name__ == "__main__":
    gc.disable()  # Until the imports are done. They make many objects and little garbage.

import uvloop
from pydantic import TypeAdapter, ValidationError

from skillyard_protos.status import Cause
from skillyard_protos.v1.trace_pb2 import Trace
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.access.tokens import OWNER, Keyring, Principal, hashed
from skillyard_skills.executor.control import (
    CONFIRMATION_SECONDS,
    KEYRING,
    TABLE,
    ReleaseSet,
    table_in,
)
from skillyard_skills.executor.executor import Executor
from skillyard_skills.executor.service import offer_typed_calls, serve
from skillyard_skills.executor.serving import LOOPBACK, Listener, ListenError, ServerTls
from skillyard_skills.executor.shadow import is_served_in_shadow
from skillyard_skills.executor.tracing import log_call
from skillyard_skills.journal.opening import JournalError
from skillyard_skills.pack import PackError, load_pack
from skillyard_skills.storage.owner_token import stored_owner_token
from skillyard_skills.storage.private_files import make_output_private

_GRACE_SECONDS = 5.0


class _NoTokensYet(Keyring):
    """A server that is still building its first release would not pass a revocation on."""

    def principal(self, authorization: str) -> Principal:
        raise RefusedError(Cause.UNAVAILABLE, "the server is still starting; nothing ran")


async def _run(options: argparse.Namespace, parent: TextIO) -> int:
    try:
        tls = ServerTls(*options.tls) if options.tls else None
        port = None if options.port < 0 else options.port
        listener = Listener(port, options.host, tls, options.socket)
        wanted = files = None
        tables = []
        if options.await_releases:
            while (line := sys.stdin.buffer.readline()).startswith(TABLE):
                tables.append(line)
            if not line:
                return 1
            wanted = ReleaseSet.model_validate_json(line)
            files = wanted.releases[wanted.in_force[0]].files
        pack = load_pack(options.pack, files)
        while tables:
            pack.tables.put(*table_in(tables.pop()))
        dict(pack.tables)  # Those that no server has sent are read now, and not in a call.
        shadow = options.shadow
        if not wanted and (shadow := shadow or is_served_in_shadow(options.data_dir, pack.name)):
            logging.warning("in shadow mode: reads run, and nothing is written")
        executor = Executor(
            pack,
            options.data_dir,
            options.confirmation_seconds,
            environment=options.environment,
            time_zone=options.time_zone,
            database=os.environ.pop("SKILLYARD_DATABASE", None),  # It may hold a password.
            journal_key=os.environ.pop("SKILLYARD_JOURNAL_KEY", ""),
            shadow=shadow,
        )
        if wanted:
            executor.releases.load(wanted)
            if port is not None:
                executor.keyring = _NoTokensYet()
        else:
            executor.keyring = Keyring({hashed(stored_owner_token(options.data_dir)): OWNER})
            executor.report = lambda *call: log_call(executor.pack, *call)
        if options.report_calls:
            executor.report = partial(_report_call, parent)
    except (PackError, JournalError, ListenError, OSError) as error:
        _report(error, parent)
        return 1
    await serve(executor, listener)
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, stop.set)
    following = asyncio.create_task(_follow_server(executor, listener, parent))
    following.add_done_callback(lambda _: stop.set())
    print("listening", listener.address, file=parent, flush=True)
    await stop.wait()
    # A call that outlasts the grace is cut off, and its outcome stays "unknown" in the journal.
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_GRACE_SECONDS):
            await listener.stop(_GRACE_SECONDS)
            await executor.close()
    return 0


async def _follow_server(executor: Executor, listener: Listener, parent: TextIO) -> None:
    """The server sends no further releases or table until the last have been answered."""

    async def load(wanted: ReleaseSet) -> None:
        try:
            await asyncio.to_thread(executor.releases.load, wanted)
        except PackError as error:
            _report(error, parent)
        else:
            offer_typed_calls(executor, listener)
            print("ok", file=parent, flush=True)

    async def take(line: bytes) -> None:
        executor.pack.tables.put(*await asyncio.to_thread(table_in, line))
        print("ok", file=parent, flush=True)

    async with asyncio.TaskGroup() as loading:
        while line := await asyncio.to_thread(sys.stdin.buffer.readline):
            if line.startswith(b"tokens "):
                executor.keyring = KEYRING.validate_json(line.partition(b" ")[2])
                print("tokens", file=parent, flush=True)
            elif line.startswith(TABLE):
                loading.create_task(take(line))
            else:
                loading.create_task(load(ReleaseSet.model_validate_json(line)))


def _report_call(parent: TextIO, number: int, trace: Trace, ended: bool) -> None:
    with contextlib.suppress(BrokenPipeError):
        text = base64.b64encode(trace.SerializeToString()).decode()
        print("ended" if ended else "began", number, text, file=parent, flush=True)


def _report(error: Exception, parent: TextIO) -> None:
    print("error", " ".join(str(error).split()), file=parent, flush=True)


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except ZoneInfoNotFoundError:
        raise argparse.ArgumentTypeError(f"there is no time zone {name!r}") from None


async def _main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pack", type=Path)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--port", type=int, default=0, help="-1 for none")
    parser.add_argument("--host", default=LOOPBACK)
    parser.add_argument("--tls", type=Path, nargs="+", help="certificate, key and clients' CA")
    parser.add_argument("--socket", type=Path, help="in a folder of its own, removed at the end")
    parser.add_argument("--await-releases", action="store_true", help="before it serves anyone")
    parser.add_argument("--report-calls", action="store_true")
    parser.add_argument("--confirmation-seconds", type=float, default=CONFIRMATION_SECONDS)
    parser.add_argument("--environment", default="")
    parser.add_argument("--time-zone", type=_zone)
    parser.add_argument("--shadow", action="store_true", help="run reads, and nothing else")
    logging.basicConfig(format="executor: %(message)s")
    # What a handler prints goes to standard error, and never into the line to the parent.
    parent = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8", errors="replace")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    sys.stdout = sys.stderr
    options = parser.parse_args()
    try:
        options.shadow |= TypeAdapter(bool).validate_python(os.getenv("SKILLYARD_SHADOW") or False)
    except ValidationError:
        parser.error("SKILLYARD_SHADOW is true or false")
    if not options.await_releases:  # Started by hand, so the log is its own.
        make_output_private()
    try:
        status = await _run(options, parent)
    except BrokenPipeError:  # The parent ended while we started.
        status = 1
    if options.socket:
        with contextlib.suppress(OSError):
            options.socket.unlink(missing_ok=True)
            options.socket.parent.rmdir()
    os._exit(status)  # A normal exit would wait for a hung handler's thread.


if __name__ == "__main__":
    gc.freeze()
    gc.enable()
    uvloop.run(_main())
