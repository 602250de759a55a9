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


def paced(batch_seconds, **options):
    """After batches of 10 tokens that took those times."""
    now = [0.0]
    scheduler = make(lambda: now[0], **options)
    for seconds in batch_seconds:
        scheduler.add("timed", 10, Priority.NORMAL)
        scheduler.take()
        now[0] += seconds
        scheduler.finish(typical=True)
    return scheduler


@pytest.mark.parametrize(
    ("size", "batch_seconds", "hint"),
    [
        pytest.param(1, [], 0.01, id="before any batch"),
        pytest.param(1, [3], 2.4, id="small items"),
        pytest.param(10, [3], 24, id="large items"),
        pytest.param(10, [3, 12], 64, id="follows the batch time"),
    ],
)
def test_the_retry_hint_is_the_time_to_clear_the_backlog(size, batch_seconds, hint):
    scheduler = paced(batch_seconds, max_waiting=8)
    for job in range(8):
        scheduler.add(job, size, Priority.NORMAL)
    with pytest.raises(QueueFullError) as refusal:
        scheduler.add("one more", 1, Priority.NORMAL)
    assert refusal.value.retry_after == pytest.approx(hint)


def test_a_job_that_would_wait_too_long_is_refused_unless_nobody_is_ahead():
    scheduler = paced([10])
    scheduler.add("running", 10, Priority.NORMAL)
    scheduler.take()
    scheduler.add("behind", 10, Priority.LOW)
    scheduler.add("first", 5, Priority.NORMAL, longest_wait=1)
    with pytest.raises(QueueFullError) as refusal:
        scheduler.add("hasty", 1, Priority.NORMAL, longest_wait=14)
    assert refusal.value.retry_after == pytest.approx(15)
    scheduler.add("patient", 1, Priority.NORMAL, longest_wait=16)
    scheduler.add("urgent", 1, Priority.HIGH, longest_wait=1)
    assert scheduler.depth == 4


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
