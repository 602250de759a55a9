import asyncio
import dataclasses
import math
import threading

import pytest

from skillyard_batching import BatchQueue, Priority


async def test_submissions_of_one_loop_turn_share_a_batch(model, answers):
    async with BatchQueue(model) as queue:
        assert await answers(queue, [1, 2, 3]) == [2, 4, 6]
    assert model.batches == [[1, 2, 3]]


async def test_a_lone_request_starts_without_a_timer(model, monkeypatch):
    async with BatchQueue(model) as queue:
        with monkeypatch.context() as patch:
            patch.setattr(asyncio.get_running_loop(), "call_at", None)
            assert await queue.submit(1) == 2
            assert await queue.submit(2) == 4


async def test_arrivals_during_a_batch_form_the_next(model, start):
    async with BatchQueue(model) as queue:
        tasks = [await model.occupy(queue), await start(queue, 1), await start(queue, 2)]
        model.release()
        assert await asyncio.gather(*tasks) == [0, 2, 4]
    assert model.batches == [[0], [1, 2]]


@pytest.mark.parametrize(
    ("settings", "items", "batches"),
    [
        pytest.param({"max_items": 2}, [1, 2, 3, 4, 5], [[1, 2], [3, 4], [5]], id="items"),
        pytest.param({"max_tokens": 10}, [4, 6, 5, 10], [[4, 6], [5], [10]], id="tokens"),
        pytest.param({"max_tokens": 10}, [7, 8, 3], [[7, 3], [8]], id="small fills the gap"),
        pytest.param({"max_items": 2}, [0, 0, 0], [[0, 0], [0]], id="no tokens"),
        pytest.param({"max_tokens": 3}, [1.5, 1.5], [[1.5], [1.5]], id="fractions round up"),
    ],
)
async def test_a_batch_is_bounded(model, answers, settings, items, batches):
    async with BatchQueue(model, size=lambda item: item, **settings) as queue:
        assert await answers(queue, items) == [item * 2 for item in items]
    assert model.batches == batches


async def test_work_runs_on_one_thread_off_the_loop(answers):
    async with BatchQueue(lambda items: [threading.current_thread()], max_items=1) as queue:
        (thread,) = set(await answers(queue, range(10)))
    assert thread is not threading.current_thread()


async def test_higher_priority_goes_first(model, start):
    async with BatchQueue(model, max_items=1, ageing=3600) as queue:
        tasks = [
            await model.occupy(queue),
            await start(queue, 1, priority=Priority.LOW),
            await start(queue, 2),
            await start(queue, 3, priority=Priority.HIGH),
        ]
        model.release()
        await asyncio.gather(*tasks)
    assert model.batches == [[0], [3], [2], [1]]


async def test_an_old_low_priority_request_goes_before_a_new_high_one(model, start, skip_time):
    async with BatchQueue(model, max_items=1) as queue:
        tasks = [await model.occupy(queue), await start(queue, 1, priority=Priority.LOW)]
        skip_time(3)
        tasks.append(await start(queue, 2, priority=Priority.HIGH))
        model.release()
        await asyncio.gather(*tasks)
    assert model.batches == [[0], [1], [2]]


async def test_stats_are_a_frozen_snapshot(model, start, skip_time):
    async with BatchQueue(model) as queue:
        fresh = queue.stats
        tasks = [await model.occupy(queue), await start(queue, 1), await start(queue, 2)]
        busy = queue.stats
        skip_time(100)
        model.release()
        await asyncio.gather(*tasks)
    done = queue.stats
    assert (fresh.accepted, fresh.mean_batch_size, fresh.mean_wait_seconds) == (0, 0, 0)
    assert (busy.depth, busy.accepted, busy.completed) == (2, 3, 0)
    assert (done.depth, done.batches, done.items, done.largest_batch) == (0, 2, 3, 2)
    assert done.mean_batch_size == 1.5
    assert done.wait_seconds >= 200
    assert min(done.longest_wait_seconds, done.work_seconds) >= 100
    with pytest.raises(dataclasses.FrozenInstanceError):
        done.depth = 1


@pytest.mark.parametrize("name", ["max_items", "max_tokens", "max_waiting"])
@pytest.mark.parametrize("value", [0, -1, 1.5, math.nan, True, None, "8"])
def test_a_bound_must_be_a_positive_integer(model, name, value):
    with pytest.raises(ValueError, match=name):
        BatchQueue(model, **{name: value})


@pytest.mark.parametrize("value", [-1, math.nan, math.inf, None])
def test_ageing_must_be_finite(model, value):
    with pytest.raises(ValueError, match="ageing"):
        BatchQueue(model, ageing=value)


@pytest.mark.parametrize("name", ["work", "size", "is_out_of_memory"])
@pytest.mark.parametrize("value", [None, asyncio.sleep], ids=["none", "async"])
def test_a_function_must_be_plain(model, name, value):
    with pytest.raises(ValueError, match=name):
        BatchQueue(**{"work": model, name: value})
