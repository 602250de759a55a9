import asyncio
import gc
import threading
import time

import pytest


class Model:
    """Doubles each item, records its batches, and can be held in the middle of one."""

    def __init__(self):
        self.batches = []
        self.faults = {}
        self._hold_at = None
        self._entered = threading.Event()
        self._released = threading.Event()

    def __call__(self, items):
        self.batches.append(list(items))
        if self._hold_at in items:
            self._entered.set()
            self._released.wait(60)  # The limit only keeps a failed test from hanging.
        for item in items:
            if item in self.faults:
                raise self.faults[item]
        return [item * 2 for item in items]

    def hold_at(self, item):
        self._hold_at = item

    async def held(self):
        while not self._entered.is_set():  # noqa: ASYNC110 (a thread sets it)
            await asyncio.sleep(0.001)

    async def occupy(self, queue):
        """Keeps the worker busy with item 0 until `release`."""
        self.hold_at(0)
        task = asyncio.create_task(queue.submit(0))
        await self.held()
        return task

    def release(self):
        self._released.set()


@pytest.fixture
def model():
    model = Model()
    yield model
    model.release()


@pytest.fixture
def start():
    """Submits in the background, and returns the task once the queue has seen the request."""

    async def start(queue, item, **options):
        task = asyncio.create_task(queue.submit(item, **options))
        await asyncio.sleep(0)
        return task

    return start


@pytest.fixture
def answers():
    """Submits all the items in one loop turn, and gives each one's result or exception."""
    return lambda queue, items: asyncio.gather(*map(queue.submit, items), return_exceptions=True)


@pytest.fixture
def skip_time(monkeypatch):
    """Moves the clock of both the queue and asyncio's loop forward."""
    real, skipped = time.monotonic, []
    monkeypatch.setattr(time, "monotonic", lambda: real() + sum(skipped))
    return skipped.append


@pytest.fixture(autouse=True)
def nothing_leaks(caplog):
    before = set(threading.enumerate())
    gc.freeze()  # The collection below then looks only at this test's objects.
    yield
    left = set(threading.enumerate()) - before
    gc.collect()  # A future reports an exception that nobody retrieved when it is collected.
    gc.unfreeze()
    assert not left
    assert not caplog.get_records("call") + caplog.records
