"""What passes between a job's handler, on its thread, and the job's caller."""

import contextlib
import math
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass, field

from skillyard_protos.v1.job_pb2 import Job

_MAX_NOTE = 200


@dataclass
class Progress:
    id: str
    fraction: float | None = None
    note: str = ""
    cancelled: bool = False
    _listeners: list[Callable[[], object]] = field(default_factory=list)

    def report(self, fraction: float | None = None, note: str = "") -> None:
        """A handler's `call.progress`."""
        if self.cancelled:
            raise CancelledError
        if fraction is not None and math.isfinite(fraction):
            self.fraction = min(max(float(fraction), 0.0), 1.0)
        self.note = str(note)[:_MAX_NOTE].encode(errors="replace").decode()

    def cancel(self) -> None:
        self.cancelled = True
        for listener in self._listeners:
            listener()

    @contextlib.contextmanager
    def on_cancel(self, listener: Callable[[], object]) -> Iterator[None]:
        self._listeners.append(listener)
        try:
            if self.cancelled:
                listener()
            yield
        finally:
            self._listeners.remove(listener)

    def copy_to(self, job: Job) -> None:
        job.note = self.note
        if self.fraction is not None:
            job.progress = self.fraction
