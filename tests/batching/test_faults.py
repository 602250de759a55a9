import asyncio
import gc
import itertools
import threading
import traceback
import weakref

import pytest

from skillyard_batching import BatchQueue, ResultCountError


class Tensor:
    pass


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.enable()


async def test_a_bad_item_fails_alone_with_its_own_error(model, answers):
    model.faults = {2: KeyError(2), 5: OSError(5)}
    async with BatchQueue(model) as queue:
        outcomes = await answers(queue, range(7))
    assert outcomes == [0, 2, model.faults[2], 6, 8, model.faults[5], 12]
    assert "raise self.faults[item]" in "".join(traceback.format_exception(outcomes[2]))
    assert (queue.stats.failed, queue.stats.out_of_memory) == (2, 0)


@pytest.mark.parametrize(
    ("error", "settings"),
    [
        pytest.param(MemoryError, {}, id="default"),
        pytest.param(OSError, {"is_out_of_memory": lambda e: isinstance(e, OSError)}, id="own"),
    ],
)
async def test_an_out_of_memory_batch_is_split_and_run_again(answers, error, settings):
    sizes = []

    def work(items):
        sizes.append(len(items))
        if len(items) > 2:
            raise error
        return items

    async with BatchQueue(work, **settings) as queue:
        assert await answers(queue, range(8)) == list(range(8))
    assert sizes == [8, 4, 2, 2, 4, 2, 2]
    assert (queue.stats.batches, queue.stats.reruns, queue.stats.out_of_memory) == (1, 6, 3)


def plain(tensor):
    raise MemoryError


def cyclic(tensor):
    error = MemoryError()
    raise error


def chained(tensor):
    try:
        plain(tensor)
    except MemoryError as error:
        raise ValueError from error


def grouped(tensor):
    try:
        plain(tensor)
    except MemoryError as error:
        errors = [error]
    raise ExceptionGroup("layers", errors)


def lazy(tensor):
    yield plain(tensor)


@pytest.mark.usefixtures("no_collector")
@pytest.mark.parametrize("forward", [plain, cyclic, chained, grouped, lazy])
async def test_a_failed_attempt_is_released_before_the_next(answers, forward):
    tensors, alive = weakref.WeakSet(), []

    def work(items):
        alive.append(len(tensors))
        tensors.add(tensor := Tensor())
        return forward(tensor) if 0 in items else items

    async with BatchQueue(work) as queue:
        error, *rest = await answers(queue, range(4))
    assert isinstance(error, Exception)
    assert (rest, alive) == ([1, 2, 3], [0] * 5)


async def test_an_error_object_raised_twice_leaves_its_first_caller_running(model):
    model.faults = {1: KeyError()}
    async with BatchQueue(model) as queue:
        for _ in range(2):
            with pytest.raises(KeyError):
                await queue.submit(1)
        assert await queue.submit(2) == 4


@pytest.mark.parametrize(
    "kind",
    [
        StopIteration,
        StopAsyncIteration,
        asyncio.CancelledError,
        GeneratorExit,
        KeyboardInterrupt,
        SystemExit,
        BaseException,
    ],
)
async def test_a_control_flow_exception_becomes_an_ordinary_error(model, answers, kind):
    model.faults = {2: kind()}
    async with BatchQueue(model) as queue:
        first, error, third = await answers(queue, [1, 2, 3])
    assert (first, type(error), third) == (2, RuntimeError, 6)
    assert error.__cause__ is model.faults[2]


@pytest.mark.parametrize(
    "wrong",
    [
        pytest.param(lambda items: items[1:], id="too few"),
        pytest.param(lambda items: [*items, 0], id="too many"),
        pytest.param(lambda items: None, id="none"),
        pytest.param(lambda items: 1, id="number"),
        pytest.param(set, id="set"),
        pytest.param(dict.fromkeys, id="dict"),
        pytest.param(lambda items: itertools.count(), id="endless"),
        pytest.param(lambda items: asyncio.sleep(0, items), id="coroutine"),
    ],
)
async def test_results_that_do_not_match_the_items_reach_nobody(answers, wrong):
    async with BatchQueue(lambda items: wrong(items) if 2 in items else items) as queue:
        first, error, third = await answers(queue, [1, 2, 3])
    assert (first, type(error), third) == (1, ResultCountError, 3)


async def test_a_generator_is_run_on_the_worker_thread(answers):
    async with BatchQueue(lambda items: (threading.get_ident() for _ in items)) as queue:
        (thread,) = set(await answers(queue, [1, 2]))
    assert thread != threading.get_ident()


async def test_an_exception_that_is_returned_is_a_result():
    error = ValueError()
    async with BatchQueue(lambda items: items) as queue:
        assert await queue.submit(error) is error


async def test_a_broken_out_of_memory_predicate_does_not_hide_the_error(model, answers):
    model.faults = {1: KeyError()}
    async with BatchQueue(model, is_out_of_memory=lambda error: 1 / 0) as queue:
        assert await answers(queue, [1, 2]) == [model.faults[1], 4]


async def test_a_thread_that_cannot_start_does_not_wedge_the_queue(model, monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    async with BatchQueue(model) as queue:
        with monkeypatch.context() as patch:
            patch.setattr(threading.Thread, "start", refuse)
            with pytest.raises(RuntimeError, match="new thread"):
                await queue.submit(1)
        assert await queue.submit(2) == 4
    assert model.batches == [[2]]


async def test_an_error_in_handling_an_error_does_not_wedge_the_queue(model):
    class AwkwardError(MemoryError):
        def with_traceback(self, traceback):
            raise TypeError

    model.faults = {1: AwkwardError()}
    async with BatchQueue(model) as queue:
        with pytest.raises(TypeError):
            await queue.submit(1)
        assert await queue.submit(2) == 4
