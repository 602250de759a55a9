"""The executor's process: `python -m skillyard_skills.executor PACK DATA_DIR`.

It prints one line, `listening HOST:PORT` or `error MESSAGE`, and serves until its standard input
closes. The pipe closes however the parent ends, so the executor never outlives it.
"""

import argparse
import asyncio
import contextlib
import logging
import os
import signal
import sys
from pathlib import Path
from typing import TextIO
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import uvloop

from skillyard_skills.executor.executor import CONFIRMATION_SECONDS, Executor
from skillyard_skills.executor.journal import JournalError
from skillyard_skills.executor.service import serve
from skillyard_skills.pack import PackError, load_pack
from skillyard_skills.serving import Listener, ListenError

_GRACE_SECONDS = 5.0


async def _run(options: argparse.Namespace, parent: TextIO) -> int:
    try:
        listener = Listener(options.port)
        executor = Executor(
            load_pack(options.pack),
            options.data_dir,
            options.confirmation_seconds,
            environment=options.environment,
            time_zone=options.time_zone,
        )
    except (PackError, JournalError, ListenError, OSError) as error:
        print("error", " ".join(str(error).split()), file=parent, flush=True)
        return 1
    await serve(executor, listener)
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, stop.set)
    loop.run_in_executor(None, sys.stdin.buffer.read).add_done_callback(lambda _: stop.set())
    print("listening", listener.address, file=parent, flush=True)
    await stop.wait()
    # A call that outlasts the grace is cut off, and its outcome stays "unknown" in the journal.
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_GRACE_SECONDS):
            await listener.stop(_GRACE_SECONDS)
            await executor.close()
    return 0


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except ZoneInfoNotFoundError:
        raise argparse.ArgumentTypeError(f"there is no time zone {name!r}") from None


async def _main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pack", type=Path)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--confirmation-seconds", type=float, default=CONFIRMATION_SECONDS)
    parser.add_argument("--environment", default="")
    parser.add_argument("--time-zone", type=_zone)
    logging.basicConfig(format="executor: %(message)s")
    # What a handler prints goes to standard error, and never into the line to the parent.
    parent = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8", errors="replace")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    sys.stdout = sys.stderr
    try:
        status = await _run(parser.parse_args(), parent)
    except BrokenPipeError:  # The parent ended while we started.
        status = 1
    os._exit(status)  # A normal exit would wait for a hung handler's thread.


if __name__ == "__main__":
    uvloop.run(_main())
