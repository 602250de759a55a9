import asyncio

from skillyard_server.routing.loop_batches import LoopBatches


class Ranker:
    def __init__(self):
        self.batches = []

    def queries(self, samples):
        self.batches.append(samples)
        return [10 // sample for sample in samples]


async def test_each_caller_gets_its_own_answer_from_its_own_ranker():
    batches, stable, canary = LoopBatches(), Ranker(), Ranker()
    asked = [batches(stable.queries, 1), batches(canary.queries, 2), batches(stable.queries, 5)]
    batches(stable.queries, 0).cancel()
    assert await asyncio.gather(*asked) == [10, 5, 2]
    assert await batches(stable.queries, 10) == 1
    assert (stable.batches, canary.batches) == ([[1, 5], [10]], [[2]])


async def test_a_failure_leaves_nobody_waiting():
    batches, ranker = LoopBatches(), Ranker()
    errors = await asyncio.gather(
        batches(ranker.queries, 0), batches(ranker.queries, 1), return_exceptions=True
    )
    assert [type(error) for error in errors] == [ZeroDivisionError] * 2
