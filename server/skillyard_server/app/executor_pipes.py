"""One run of the executor's process, and the lines that pass through its input and output."""

import asyncio
import base64
import contextlib
import os
import select
import subprocess
import time
from collections.abc import Callable

from skillyard_protos.v1.trace_pb2 import Trace

_POLL_SECONDS = 0.02


class Pipes:
    """`called` gets the trace of each call that has ended, or that the process's end cut off."""

    def __init__(self, process: subprocess.Popen[bytes], called: Callable[[Trace], None]) -> None:
        assert process.stdin and process.stdout
        self.process, self._input, self._output = process, process.stdin, process.stdout
        self._called, self._running = called, dict[str, Trace]()
        self._releases, self._tokens = asyncio.Queue[str](), asyncio.Queue[str]()
        self._writing, self._unread = asyncio.Lock(), bytearray()
        os.set_blocking(self._output.fileno(), False)
        asyncio.get_running_loop().add_reader(self._output.fileno(), self._read)

    async def send_releases(self, line: str) -> str:
        """Returns the answer, which is empty if it has ended."""
        return await self._exchange(line, self._releases)

    async def send_tokens(self, keyring: str) -> str:
        """Like `send_releases`, and not held up by those."""
        return await self._exchange(f"tokens {keyring}", self._tokens)

    def stop(self, seconds: float) -> None:
        """By a signal first: closing its input would wait for a line that it is not reading."""
        self.process.terminate()
        end = time.monotonic() + seconds
        while self.process.poll() is None and time.monotonic() < end:
            select.select([] if self._output.closed else [self._output], [], [], _POLL_SECONDS)
            self._read()
        self.process.kill()
        self.process.wait()
        self._read()
        self._end()
        with contextlib.suppress(BrokenPipeError):
            self._input.close()

    async def _exchange(self, line: str, answers: asyncio.Queue[str]) -> str:
        async with self._writing:
            await asyncio.to_thread(self._write, line)
        return "" if self._output.closed and answers.empty() else await answers.get()

    def _write(self, line: str) -> None:
        with contextlib.suppress(BrokenPipeError, ValueError):  # It may have said why it ended.
            self._input.write(line.encode() + b"\n")
            self._input.flush()

    def _read(self) -> None:
        if self._output.closed:
            return
        try:
            chunk = os.read(self._output.fileno(), 1 << 20)  # More than a pipe holds.
        except BlockingIOError:
            return
        self._unread += chunk
        if not chunk:
            self._end()
        elif b"\n" in chunk:
            *lines, self._unread = self._unread.split(b"\n")
            for line in lines:
                self._take(line.decode())

    def _take(self, line: str) -> None:
        word, _, rest = line.partition(" ")
        if word not in ("began", "ended"):
            (self._tokens if word == "tokens" else self._releases).put_nowait(line)
            return
        number, _, text = rest.partition(" ")
        self._running[number] = Trace.FromString(base64.b64decode(text))
        if word == "ended":
            self._called(self._running.pop(number))

    def _end(self) -> None:
        if not self._output.closed:
            asyncio.get_running_loop().remove_reader(self._output.fileno())
            self._output.close()
            for answers in (self._releases, self._tokens):
                answers.put_nowait("")
            for trace in self._running.values():
                self._called(trace)
