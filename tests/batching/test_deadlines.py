"""Deadlines and cancellation: the two ways in which a caller stops waiting."""

import asyncio
import threading
import weakref

import pytest
import uvloop

from skillyard_batching import BatchQueue, DeadlineExceededError

HOUR = 3600


@pytest.fixture(params=["cancelled", "expired"])
def give_up(request, skip_time):
    """Ends a request whose timeout is an hour, without giving the loop a turn."""
    return asyncio.Task.cancel if request.param == "cancelled" else lambda task: skip_time(HOUR + 1)


async def gave_up(task):
    (outcome,) = await asyncio.gather(task, return_exceptions=True)
    return isinstance(outcome, asyncio.CancelledError | DeadlineExceededError)


@pytest.mark.parametrize("run", [asyncio.run, uvloop.run], ids=["asyncio", "uvloop"])
def test_a_deadline_fires_while_another_batch_runs(model, run):
    async def main():
        async with BatchQueue(model, max_waiting=1) as queue:
            running = await model.occupy(queue)
            for item in (1, 2):  # The second is admitted only if the first gave up its place.
                with pytest.raises(DeadlineExceededError):
                    await queue.submit(item, timeout=0.01)
            assert not running.done()
            model.release()
        assert (model.batches, queue.stats.expired) == ([[0]], 2)

    run(main())


@pytest.mark.parametrize("fault", [{}, {1: ValueError()}], ids=["succeeds", "fails"])
async def test_a_caller_can_leave_while_its_own_batch_runs(model, give_up, fault):
    model.hold_at(1)
    model.faults = fault
    async with BatchQueue(model) as queue:
        leaving = asyncio.create_task(queue.submit(1, timeout=HOUR))
        staying = asyncio.create_task(queue.submit(2))
        await model.held()
        give_up(leaving)
        assert await gave_up(leaving)
        model.release()
        assert await staying == 4
    assert (queue.stats.completed, queue.stats.failed) == (1, 0)


async def test_abandoned_work_is_dropped_while_waiting(model, start, give_up):
    async with BatchQueue(model) as queue:
        await model.occupy(queue)
        leaving, staying = await start(queue, 1, timeout=HOUR), await start(queue, 2)
        give_up(leaving)
        model.release()
        assert await gave_up(leaving)
        assert await staying == 4
    assert model.batches == [[0], [2]]


async def test_abandoned_work_is_dropped_from_the_halves_of_a_split(model, give_up):
    model.hold_at(1)
    model.faults = {1: MemoryError()}
    async with BatchQueue(model) as queue:
        tasks = [asyncio.create_task(queue.submit(item)) for item in (1, 2, 3)]
        leaving = asyncio.create_task(queue.submit(4, timeout=HOUR))
        await model.held()
        give_up(leaving)
        model.release()
        await asyncio.gather(*tasks, return_exceptions=True)
        assert await gave_up(leaving)
    assert model.batches == [[1, 2, 3, 4], [1, 2], [1], [2], [3]]


async def test_abandoned_work_is_dropped_in_the_hand_over(model, start, give_up):
    async with BatchQueue(model) as queue:
        # Stands in for a thread that the system is slow to wake.
        awake = threading.Event()
        queue._worker.submit(awake.wait)
        leaving = await start(queue, 1, timeout=HOUR)
        await asyncio.sleep(0)
        depth = queue.stats.depth
        give_up(leaving)
        awake.set()
        assert await gave_up(leaving)
    assert (depth, model.batches, queue.stats.batches) == (0, [], 0)


def test_expired_work_is_dropped_even_if_its_timer_is_late(model, start, skip_time):
    async def main():
        async with BatchQueue(model) as queue:
            late = await start(queue, 1, timeout=HOUR)
            skip_time(HOUR + 1)  # uvloop's timers follow another clock, so they do not notice.
            with pytest.raises(DeadlineExceededError):
                await late

    uvloop.run(main())
    assert model.batches == []


async def test_cancelling_frees_the_place_in_the_same_loop_turn(model, start):
    async with BatchQueue(model, max_waiting=1) as queue:
        await model.occupy(queue)
        leaving = await start(queue, 1)
        leaving.cancel()
        model.release()
        assert await queue.submit(2) == 4
    assert (model.batches, queue.stats.cancelled) == ([[0], [2]], 1)


async def test_an_answered_request_is_not_kept_alive_by_its_timer():
    item = set()
    gone = weakref.ref(item)
    async with BatchQueue(lambda items: [None]) as queue:
        await queue.submit(item, timeout=HOUR)
    del item
    await asyncio.sleep(0)
    assert gone() is None
