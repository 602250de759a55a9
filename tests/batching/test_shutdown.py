import asyncio
import threading

import pytest

from skillyard_batching import BatchQueue, QueueClosedError


async def test_close_answers_the_accepted_and_refuses_the_rest(model, start):
    model.faults = {2: KeyError()}
    queue = BatchQueue(model, max_items=2)
    tasks = [await model.occupy(queue), *[await start(queue, item) for item in (1, 2, 3)]]
    closing = asyncio.create_task(queue.close())
    await asyncio.sleep(0)
    with pytest.raises(QueueClosedError):
        await queue.submit(4)
    assert not closing.done()
    model.release()
    await closing
    assert asyncio.all_tasks() == {asyncio.current_task()}
    assert await asyncio.gather(*tasks, return_exceptions=True) == [0, 2, model.faults[2], 6]


async def test_an_unused_queue_closes_twice(model):
    queue = BatchQueue(model)
    await queue.close()
    await queue.close()
    with pytest.raises(QueueClosedError):
        await queue.submit(1)


async def test_concurrent_closes_all_wait_though_one_is_cancelled(model):
    queue = BatchQueue(model)
    running = await model.occupy(queue)
    cancelled, *others = [asyncio.create_task(queue.close()) for _ in range(3)]
    await asyncio.sleep(0)
    cancelled.cancel()
    await asyncio.wait([cancelled])
    assert not any(other.done() for other in others)
    model.release()
    await asyncio.gather(*others)
    assert running.result() == 0


async def test_a_cancelled_close_still_drains_and_ends_the_thread(model, start):
    before = set(threading.enumerate())
    queue = BatchQueue(model)
    await model.occupy(queue)
    waiting = await start(queue, 1)
    closing = asyncio.create_task(queue.close())
    await asyncio.sleep(0)
    closing.cancel()
    model.release()
    assert await waiting == 2
    assert set(threading.enumerate()) <= before


async def test_close_waits_for_a_batch_whose_callers_have_left(model):
    queue = BatchQueue(model)
    running = await model.occupy(queue)
    running.cancel()
    closing = asyncio.create_task(queue.close())
    await asyncio.wait([running])
    assert not closing.done()
    model.release()
    await closing
    assert queue.stats.batches == 1


def test_a_loop_that_ends_during_a_batch_logs_nothing(model, caplog):
    queue = BatchQueue(model)
    asyncio.run(model.occupy(queue))
    model.release()
    queue._worker.shutdown()
    assert not caplog.records


def test_an_idle_queue_moves_to_another_loop(model):
    queue = BatchQueue(model)
    assert [asyncio.run(queue.submit(item)) for item in (1, 2)] == [2, 4]
    asyncio.run(queue.close())


async def test_a_busy_queue_refuses_another_loop(model):
    async with BatchQueue(model) as queue:
        await model.occupy(queue)
        with pytest.raises(RuntimeError, match="another event loop"):
            await asyncio.to_thread(asyncio.run, queue.submit(1))
        model.release()
