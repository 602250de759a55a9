import asyncio
import math
import pickle

import pytest

from skillyard_batching import BatchQueue, DeadlineExceededError, ItemTooLargeError, QueueFullError


def refusal(submission):
    """The error of a submission that fails without yielding to the loop even once."""
    try:
        submission.send(None)
    except Exception as error:
        return error
    pytest.fail("the submission waited")


async def test_past_the_bound_the_refusal_is_immediate(model, start):
    async with BatchQueue(model, max_waiting=2) as queue:
        tasks = [await model.occupy(queue), await start(queue, 1), await start(queue, 2)]
        error = refusal(queue.submit(3))
        model.release()
        assert await asyncio.gather(*tasks) == [0, 2, 4]
        assert await queue.submit(4) == 8
    assert isinstance(error, QueueFullError)
    assert error.retry_after > 0
    assert queue.stats.refused == 1


@pytest.mark.parametrize(
    ("size", "error"),
    [
        (11, ItemTooLargeError),
        (10**400, ItemTooLargeError),
        (math.inf, ItemTooLargeError),
        (-1, ValueError),
        (math.nan, ValueError),
        (None, ValueError),
        ("3", ValueError),
    ],
    ids=["over", "huge", "infinite", "negative", "nan", "none", "text"],
)
async def test_an_item_of_impossible_size_is_refused_at_once(model, size, error):
    async with BatchQueue(model, size=lambda item: item, max_tokens=10) as queue:
        assert isinstance(refusal(queue.submit(size)), error)
        assert await queue.submit(10) == 20
    assert model.batches == [[10]]


async def test_an_error_in_sizing_fails_that_item_alone(model, answers):
    async with BatchQueue(model, size=len) as queue:
        first, second, third = await answers(queue, ["a", 7, "b"])
    assert (first, type(second), third) == ("aa", TypeError, "bb")


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"timeout": 0}, DeadlineExceededError),
        ({"timeout": -1}, DeadlineExceededError),
        ({"timeout": math.nan}, ValueError),
        ({"timeout": "1"}, ValueError),
        ({"priority": -1}, ValueError),
        ({"priority": "high"}, ValueError),
    ],
    ids=str,
)
async def test_bad_options_are_refused_at_once(model, options, error):
    async with BatchQueue(model) as queue:
        assert isinstance(refusal(queue.submit(1, **options)), error)
    assert (model.batches, queue.stats.refused) == ([], 1)


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (QueueFullError(0.5), "the queue is full; retry in 0.50 s"),
        (ItemTooLargeError(11, 10), "the item has 11 tokens, and a batch holds at most 10"),
    ],
)
def test_a_refusal_keeps_its_figures_through_pickling(error, message):
    assert str(pickle.loads(pickle.dumps(error))) == message


async def test_with_patience_a_long_wait_is_refused_at_once(model, start, skip_time):
    async with BatchQueue(model, max_items=1, patience=0.5) as queue:
        slow = await model.occupy(queue)
        skip_time(100)
        model.release()
        await slow
        both = [queue.submit(1, timeout=150), queue.submit(2, timeout=150), queue.submit(3)]
        first, hasty, patient = await asyncio.gather(*both, return_exceptions=True)
        queue.check_room(timeout=1)
    assert (first, type(hasty), patient) == (2, QueueFullError, 6)
    assert hasty.retry_after >= 100
