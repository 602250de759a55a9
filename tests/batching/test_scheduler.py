import pytest

from skillyard_batching import Priority, QueueFullError
from skillyard_batching.scheduler import Scheduler


def make(clock=lambda: 0.0, max_waiting=100_000):
    return Scheduler(max_items=4, max_tokens=10, max_waiting=max_waiting, ageing=1, clock=clock)


@pytest.mark.parametrize(
    ("priority", "size", "turn"),
    [
        pytest.param(Priority.NORMAL, 1, 4, id="normal"),
        pytest.param(Priority.LOW, 1, 7, id="low"),
        pytest.param(Priority.HIGH, 10, 1, id="large"),
        pytest.param(Priority.LOW, 10, 7, id="low and large"),
    ],
)
def test_nothing_starves_under_a_flood_of_small_urgent_jobs(priority, size, turn):
    now = 0.0
    scheduler = make(lambda: now)
    for index in range(4):
        scheduler.add(index, 1, Priority.HIGH)
    scheduler.add("patient", size, priority)
    batches = []
    for step in range(1, 20):
        batches.append(scheduler.take())
        now += 0.3
        for index in range(4):
            scheduler.add((step, index), 1, Priority.HIGH)
    assert "patient" in batches[turn]


def test_halves_go_before_anything_new():
    scheduler = make()
    scheduler.add("new", 1, Priority.HIGH)
    scheduler.split(["a", "b", "c"])
    assert [scheduler.take() for _ in range(4)] == [["a"], ["b", "c"], ["new"], []]


@pytest.mark.parametrize(
    ("size", "batch_seconds", "hint"),
    [
        pytest.param(1, [], 0.2, id="before any batch"),
        pytest.param(1, [3], 6, id="bound by items"),
        pytest.param(10, [3], 24, id="bound by tokens"),
        pytest.param(1, [3, 8], 8, id="follows the batch time"),
        pytest.param(1, [0], 0.01, id="never zero"),
    ],
)
def test_the_retry_hint_is_the_time_to_clear_the_backlog(size, batch_seconds, hint):
    scheduler = make(max_waiting=8)
    for seconds in batch_seconds:
        scheduler.observe(seconds)
    for job in range(8):
        scheduler.add(job, size, Priority.NORMAL)
    with pytest.raises(QueueFullError) as refusal:
        scheduler.add("one more", 1, Priority.NORMAL)
    assert refusal.value.retry_after == pytest.approx(hint)


def test_the_jobs_touched_by_one_request_do_not_grow_with_depth():
    touches = []

    class Job:
        def __hash__(self):
            touches.append(self)
            return id(self)

    def cost(depth):
        scheduler = make()
        for _ in range(depth):
            scheduler.add(Job(), 6, Priority.NORMAL)  # Two never fit, so `take` has to search.
        touches.clear()
        job = Job()
        scheduler.add(job, 1, Priority.NORMAL)
        scheduler.discard(job)
        scheduler.take()
        return len(touches)

    assert cost(5000) == cost(50)
