"""Ranks together the sentences that the encoder has answered together.

A ranker's matrices are larger than a core's cache, so eight sentences cost little more than one.
"""

import asyncio

from skillyard_server.ranking.recall.space import Sample
from skillyard_server.ranking.rerank.ranker import Query, Ranker


class QueryBatches:
    def __init__(self) -> None:
        self._waiting: dict[Ranker, dict[asyncio.Future[Query], Sample]] = {}

    def __call__(self, ranker: Ranker, sample: Sample) -> asyncio.Future[Query]:
        """It waits only for the other callers of this turn of the event loop."""
        loop = asyncio.get_running_loop()
        if ranker not in self._waiting:
            loop.call_soon(self._run, ranker)
        self._waiting.setdefault(ranker, {})[future := loop.create_future()] = sample
        return future

    def _run(self, ranker: Ranker) -> None:
        wanted = {f: sample for f, sample in self._waiting.pop(ranker).items() if not f.done()}
        try:
            queries = ranker.queries([*wanted.values()]) if wanted else []
        except Exception as error:  # Or their callers would wait for ever.
            for future in wanted:
                future.set_exception(error)
        else:
            for future, query in zip(wanted, queries, strict=True):
                future.set_result(query)
