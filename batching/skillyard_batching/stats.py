"""What the queue has done since it was made."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from .attempt import Attempt
from .request import Item, Result

Event = Literal["accepted", "refused", "completed", "failed", "expired", "cancelled"]


@dataclass(frozen=True)
class QueueStats:
    """A snapshot. Each accepted request ends as completed, failed, expired or cancelled."""

    depth: int  # Waiting now; this is what `max_waiting` bounds.
    accepted: int
    refused: int  # Turned away at once, for any reason.
    completed: int
    failed: int
    expired: int
    cancelled: int
    batches: int  # Finished calls of `work`, without reruns.
    items: int  # In those batches.
    largest_batch: int  # In items.
    reruns: int  # Finished calls of `work` on a part of a split batch.
    out_of_memory: int  # Calls of `work` that ran out of memory.
    wait_seconds: float  # From submission to first reaching `work`, summed over `items`.
    longest_wait_seconds: float
    work_seconds: float  # Inside `work`, with reruns.

    @property
    def mean_batch_size(self) -> float:
        return self.items / self.batches if self.batches else 0.0

    @property
    def mean_wait_seconds(self) -> float:
        return self.wait_seconds / self.items if self.items else 0.0


class Tally:
    """The running totals. Only the event loop writes to them, so there is no lock."""

    def __init__(self) -> None:
        self._events: Counter[Event] = Counter()
        self._batches = self._items = self._largest_batch = self._reruns = self._out_of_memory = 0
        self._wait_seconds = self._longest_wait_seconds = self._work_seconds = 0.0

    def count(self, event: Event) -> None:
        self._events[event] += 1

    def record(self, attempt: Attempt[Item, Result]) -> None:
        self._work_seconds += attempt.seconds
        self._out_of_memory += attempt.out_of_memory
        waits = [attempt.started - each.arrived for each in attempt.ran if not each.has_run]
        if not waits:
            self._reruns += 1
            return
        self._batches += 1
        self._items += len(waits)
        self._largest_batch = max(self._largest_batch, len(waits))
        self._wait_seconds += sum(waits)
        self._longest_wait_seconds = max(self._longest_wait_seconds, *waits)

    def snapshot(self, depth: int) -> QueueStats:
        return QueueStats(
            depth=depth,
            accepted=self._events["accepted"],
            refused=self._events["refused"],
            completed=self._events["completed"],
            failed=self._events["failed"],
            expired=self._events["expired"],
            cancelled=self._events["cancelled"],
            batches=self._batches,
            items=self._items,
            largest_batch=self._largest_batch,
            reruns=self._reruns,
            out_of_memory=self._out_of_memory,
            wait_seconds=self._wait_seconds,
            longest_wait_seconds=self._longest_wait_seconds,
            work_seconds=self._work_seconds,
        )
