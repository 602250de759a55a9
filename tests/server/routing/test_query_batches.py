import asyncio

from skillyard_server.routing.query_batches import QueryBatches


class Ranker:
    def __init__(self):
        self.batches = []

    def queries(self, samples):
        self.batches.append(samples)
        return [10 // sample for sample in samples]


async def test_each_caller_gets_its_own_answer_from_its_own_ranker():
    batches, stable, canary = QueryBatches(), Ranker(), Ranker()
    asked = [batches(stable, 1), batches(canary, 2), batches(stable, 5)]
    batches(stable, 0).cancel()
    assert await asyncio.gather(*asked) == [10, 5, 2]
    assert await batches(stable, 10) == 1
    assert (stable.batches, canary.batches) == ([[1, 5], [10]], [[2]])


async def test_a_failure_leaves_nobody_waiting():
    batches, ranker = QueryBatches(), Ranker()
    errors = await asyncio.gather(batches(ranker, 0), batches(ranker, 1), return_exceptions=True)
    assert [type(error) for error in errors] == [ZeroDivisionError] * 2
