"""Random arrivals, faults, cancellations and shutdown.

The seed fixes the script but not the thread's timing, so each check holds for any interleaving.
"""

import asyncio
import random
import time
from collections import Counter
from dataclasses import dataclass

import pytest
import uvloop

from skillyard_batching import (
    BatchQueue,
    DeadlineExceededError,
    ItemTooLargeError,
    Priority,
    QueueClosedError,
    QueueFullError,
    ResultCountError,
)

FAULTS = {"raise": KeyError, "memory": MemoryError, "exit": RuntimeError, "drop": ResultCountError}
REFUSALS = (QueueFullError, QueueClosedError, ItemTooLargeError)


@dataclass(eq=False)
class Call:
    number: int
    size: int
    fault: str | None
    timeout: float | None
    cancelled: bool = False


class Scenario:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.max_items = self.random.choice([1, 3, 8, 32])
        self.max_tokens = self.random.choice([10, 40, 200])
        self.max_waiting = self.random.choice([2, 16, 1000])
        self.memory = self.random.choice([12, 30, 1000])
        self.batches, self.answered, self.tasks = [], [], {}
        self.queue = BatchQueue(
            self.work,
            size=lambda call: call.size,
            max_items=self.max_items,
            max_tokens=self.max_tokens,
            max_waiting=self.max_waiting,
            ageing=self.random.choice([0, 0.001, 1]),
        )

    def work(self, calls):
        self.batches.append(calls)
        if calls[0].number % 5 == 0:
            time.sleep(0.001)
        if sum(call.size for call in calls) > self.memory:
            raise MemoryError
        for call in calls:
            if call.fault == "exit":
                raise SystemExit
            if call.fault in ("raise", "memory"):
                raise FAULTS[call.fault](call.number)
        results = [call.number for call in calls if call.fault != "drop"]
        if len(results) == len(calls):
            self.answered += results
        return results

    def arrive(self, number):
        fault = self.random.choice(list(FAULTS)) if self.random.random() < 0.1 else None
        timeout = self.random.choice([None, None, None, 3600, 0.0005, 0.003])
        call = Call(number, self.random.randint(0, 12), fault, timeout)
        priority = self.random.choice(list(Priority))
        self.tasks[call] = asyncio.create_task(
            self.queue.submit(call, priority=priority, timeout=timeout)
        )

    def cancel(self, call):
        call.cancelled |= self.tasks[call].cancel()

    async def play(self):
        close_at = self.random.randrange(80, 250)
        closes = []
        for number in range(150):
            self.arrive(number)
            if self.random.random() < 0.15:
                self.cancel(self.random.choice(list(self.tasks)[-10:]))
            if number >= close_at and self.random.random() < 0.1:
                closes.append(asyncio.create_task(self.queue.close()))
            if closes and self.random.random() < 0.1:
                self.random.choice(closes).cancel()
            if self.random.random() < 0.4:
                await asyncio.sleep(self.random.choice([0, 0, 0, 0.001]))
            assert self.queue.stats.depth <= self.max_waiting
        await self.queue.close()
        at_close = self.queue.stats
        await asyncio.gather(*self.tasks.values(), *closes, return_exceptions=True)
        assert asyncio.all_tasks() == {asyncio.current_task()}
        return at_close


@pytest.mark.parametrize("run", [asyncio.run, uvloop.run], ids=["asyncio", "uvloop"])
@pytest.mark.parametrize("seed", range(30))
def test_every_request_gets_exactly_one_answer_its_own(seed, run):
    scenario = Scenario(seed)
    stats = run(scenario.play())

    for batch in scenario.batches:
        assert 1 <= len(batch) <= scenario.max_items
        assert sum(call.size for call in batch) <= scenario.max_tokens
    ran = {call for batch in scenario.batches for call in batch}
    assert len(set(scenario.answered)) == len(scenario.answered)

    seen = Counter()
    for call, task in scenario.tasks.items():
        assert task.cancelled() == call.cancelled
        if call.cancelled:
            seen["cancelled"] += 1
        elif (error := task.exception()) is None:
            assert (task.result(), call.fault) == (call.number, None)
            seen["completed"] += 1
        elif isinstance(error, REFUSALS):
            assert call not in ran
            assert not isinstance(error, ItemTooLargeError) or call.size > scenario.max_tokens
            seen["refused"] += 1
        elif isinstance(error, DeadlineExceededError):
            assert call.timeout < 1
            seen["expired"] += 1
        else:
            assert type(error) is FAULTS[call.fault]
            assert call.fault in ("exit", "drop") or error.args == (call.number,)
            seen["failed"] += 1

    assert stats.depth == 0
    assert stats.accepted == stats.completed + stats.failed + stats.expired + stats.cancelled
    assert (stats.batches + stats.reruns, stats.items) == (len(scenario.batches), len(ran))
    # A task can be cancelled after the queue has answered it and before it wakes.
    for outcome in ("completed", "failed", "expired"):
        assert 0 <= getattr(stats, outcome) - seen[outcome] <= seen["cancelled"]
