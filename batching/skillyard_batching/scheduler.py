"""Policy: who waits, and who runs next. It knows neither the event loop nor the model."""

import enum
import heapq
import math
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, NamedTuple, TypeVar

from .errors import ItemTooLargeError, QueueFullError
from .pace import Pace

Job = TypeVar("Job", bound=Hashable)

_SHORTEST_RETRY_SECONDS = 0.01


class Priority(enum.IntEnum):
    """Each step down counts as arriving `ageing` seconds later."""

    HIGH = 0
    NORMAL = 1
    LOW = 2


class _Place(NamedTuple):
    rank: float  # Seconds on the clock; the lowest goes first.
    size: int


class Scheduler(Generic[Job]):
    """ReleaseSet jobs by arrival plus a handicap for priority, and cuts them into batches.

    A rank never changes, later arrivals have ever higher ranks, and the lowest rank always opens
    the next batch. So no job starves, whatever its priority or size.
    """

    def __init__(
        self,
        *,
        max_items: int,
        max_tokens: int,
        max_waiting: int,
        ageing: float,
        clock: Callable[[], float],
    ) -> None:
        bounds = {"max_items": max_items, "max_tokens": max_tokens, "max_waiting": max_waiting}
        for name, bound in bounds.items():
            if isinstance(bound, bool) or not isinstance(bound, int) or bound < 1:
                raise ValueError(f"{name} must be an integer of at least 1, not {bound!r}")
        if not isinstance(ageing, int | float) or not 0 <= ageing < math.inf:
            raise ValueError(f"ageing must be a finite number of seconds from 0, not {ageing!r}")
        self._max_items = max_items
        self._max_tokens = max_tokens
        self._max_waiting = max_waiting
        self._ageing = ageing
        self._clock = clock
        # Within one priority, arrival order is rank order. A plain dict would do, but finding
        # its first key takes longer with every deletion.
        self._lanes: list[OrderedDict[Job, _Place]] = [OrderedDict() for _ in Priority]
        self._tokens = [0 for _ in Priority]
        self._halves: list[Sequence[Job]] = []
        self._pace = Pace()

    @property
    def depth(self) -> int:
        """Jobs not yet taken. The halves of a split batch do not count."""
        return sum(map(len, self._lanes))

    def add(
        self, job: Job, size: float, priority: Priority, longest_wait: float = math.inf
    ) -> None:
        """Gives the job a place, or raises the reason why it cannot have one."""
        if size > self._max_tokens:
            raise ItemTooLargeError(size, self._max_tokens)
        self.check_room(priority, longest_wait)
        place = _Place(self._clock() + priority * self._ageing, math.ceil(size))
        self._lanes[priority][job] = place
        self._tokens[priority] += place.size

    def discard(self, job: Job) -> None:
        """Frees the job's place, if it still has one."""
        for priority, lane in enumerate(self._lanes):
            if (place := lane.pop(job, None)) is not None:
                self._tokens[priority] -= place.size

    def take(self) -> Sequence[Job]:
        """Removes and returns the next batch, which is empty only when nothing is left."""
        if self._halves:
            return self._halves.pop()
        batch: list[Job] = []
        room = self._max_tokens
        passed_over = 0
        lanes = (lane.items() for lane in self._lanes)
        for job, place in heapq.merge(*lanes, key=lambda entry: entry[1].rank):
            if place.size <= room:
                batch.append(job)
                room -= place.size
            else:
                passed_over += 1
            # The search for smaller jobs is bounded, or its cost would grow with the depth.
            if self._max_items in (len(batch), passed_over):
                break
        for job in batch:
            self.discard(job)
        self._pace.start(self._max_tokens - room, self._clock())
        return batch

    def split(self, batch: Sequence[Job]) -> None:
        """Puts the halves of a failed batch of two or more ahead of everything else."""
        middle = len(batch) // 2
        self._halves += [batch[middle:], batch[:middle]]

    def finish(self, *, typical: bool) -> None:
        """The batch that was taken last has ended."""
        self._pace.finish(self._clock(), typical=typical)

    def check_room(self, priority: Priority, longest_wait: float) -> None:
        """Raises QueueFullError if a job would have no place, or would wait longer than that."""
        ahead = sum(self._tokens[: priority + 1])
        wait = self._pace.seconds_for(ahead, self._clock())
        # With nobody ahead a job is let in, so that one slow batch cannot shut the queue for good.
        if self.depth >= self._max_waiting or (ahead and wait > longest_wait):
            raise QueueFullError(max(wait, _SHORTEST_RETRY_SECONDS))
