"""Progress and messages on standard error. Standard output carries only results."""

import asyncio
import logging
import sys
import time
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

_QUIET_SECONDS = 5.0


class Status:
    """A bar on a terminal. Elsewhere, a line every few seconds, so that short jobs say nothing."""

    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._last_line = time.monotonic()

    @cached_property
    def _console(self) -> "Console":
        from rich.console import Console  # Slow to import, and a start from the cache draws no bar.

        return Console(stderr=True)

    def progress(self, job: str, done: int, total: int) -> None:
        if total == 1:  # No bar: a download may be drawing its own.
            if not done:
                self.say(f"{job}...")
            self._last_line = time.monotonic()
        elif done == total:
            self.close()
        elif self._console.is_terminal and not (sys.stdout.isatty() and job == "Routing"):
            if self._bar is None:
                from rich.progress import MofNCompleteColumn, Progress  # Slow to import.

                columns = (*Progress.get_default_columns(), MofNCompleteColumn())
                self._bar = Progress(
                    *columns, console=self._console, transient=True, redirect_stdout=False
                )
                self._bar.add_task(job)
                self._bar.start()
            self._bar.update(self._bar.task_ids[0], description=job, completed=done, total=total)
        elif time.monotonic() - self._last_line > _QUIET_SECONDS:
            self.say(f"{job}: {done}/{total}")

    def say(self, line: str) -> None:
        self.close()
        print(line, file=sys.stderr, flush=True)
        self._last_line = time.monotonic()

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None


status = Status()


async def read_line(prompt: str) -> str | None:
    """None at the end of input."""
    print(prompt, end="", file=sys.stderr, flush=True)
    line = await asyncio.to_thread(sys.stdin.buffer.readline) if sys.stdin else b""
    return line.decode("utf-8-sig", errors="replace").strip() if line else None


class StatusLine(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        status.say(record.getMessage())
