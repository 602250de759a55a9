"""What passes between a job's handler, on its thread, and the job's caller."""

import math
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass

from skillyard_protos.v1.job_pb2 import Job

_MAX_NOTE = 200


@dataclass
class Progress:
    id: str
    fraction: float | None = None
    note: str = ""
    cancelled: bool = False
    on_cancel: Callable[[], object] = lambda: None

    def report(self, fraction: float | None = None, note: str = "") -> None:
        """A handler's `call.progress`."""
        if self.cancelled:
            raise CancelledError
        if fraction is not None and math.isfinite(fraction):
            self.fraction = min(max(float(fraction), 0.0), 1.0)
        self.note = str(note)[:_MAX_NOTE].encode(errors="replace").decode()

    def cancel(self) -> None:
        self.cancelled = True
        self.on_cancel()

    def copy_to(self, job: Job) -> None:
        job.note = self.note
        if self.fraction is not None:
            job.progress = self.fraction
