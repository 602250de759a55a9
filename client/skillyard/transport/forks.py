"""Keeps gRPC usable across a fork, or knows that it is not.

gRPC starts its threads again in a child only if none of its calls was under way at the fork.
Otherwise the child's first use of it may hang, or write to the parent's connections.
"""

import contextlib
import glob
import os
import threading
import time
from collections.abc import Callable
from pathlib import Path

import grpc

from skillyard.errors import SkillyardError

_DRAIN_SECONDS = _RESTART_SECONDS = 1.0


class Forks:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._calls = 0
        self._forking = self._broken = self._unproven = self._had_timer = False
        self._pin: grpc.Channel | None = None

    @property
    def usable(self) -> bool:
        if self._unproven:
            self._broken |= not _has_timer_thread(_RESTART_SECONDS)
            self._unproven = False
        return not self._broken

    def started(self, start: Callable[[], "grpc.Future[bytes]"]) -> "grpc.Future[bytes]":
        """Starts a call, which a fork then waits a little for."""
        if not self.usable:
            raise SkillyardError(
                "this process was forked while gRPC was busy, and cannot use it; nothing was run. "
                "Fork before the first call, or start processes with 'spawn' or 'forkserver'"
            )
        with self._changed:
            self._changed.wait_for(lambda: not self._forking)
            # With its last channel gRPC shuts down in the background, where a fork could catch it.
            self._pin = self._pin or grpc.insecure_channel("unix:never-connected")
            call = start()
            self._calls += 1
        call.add_done_callback(self._ended)
        return call

    def _ended(self, _: object) -> None:
        with self._changed:
            self._calls -= 1
            self._changed.notify_all()

    def before(self) -> None:
        self._changed.acquire()
        self._changed.wait_for(lambda: not self._forking)
        self._forking = True
        self._changed.wait_for(lambda: self._broken or not self._calls, _DRAIN_SECONDS)
        self._had_timer = _has_timer_thread(0)

    def in_parent(self) -> None:
        self._forking = False
        self._changed.notify_all()
        self._changed.release()

    def in_child(self) -> None:
        self._changed, self._forking = threading.Condition(), False
        self._broken |= bool(self._calls)
        self._unproven |= self._had_timer  # The program may have had gRPC calls of its own.


def _has_timer_thread(seconds: float) -> bool:
    """The one sign that gRPC gives of having started again. Only Linux shows it."""
    end = time.monotonic() + seconds
    while True:
        for thread in glob.glob("/proc/self/task/*"):  # noqa: PTH207 (Path.glob raises if one ends)
            with contextlib.suppress(OSError):
                if Path(thread, "comm").read_bytes().startswith(b"grpc_global_tim"):
                    return True
        if time.monotonic() >= end:
            return False
        time.sleep(0.01)


forks = Forks()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=forks.before, after_in_parent=forks.in_parent, after_in_child=forks.in_child
    )
