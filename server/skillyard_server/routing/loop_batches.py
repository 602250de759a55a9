"""Ranks, or tags, together the sentences that the encoder has answered together.

Their matrices are larger than a core's cache, so eight sentences cost little more than one.
"""

import asyncio
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")
Work = Callable[[Sequence[Item]], Sequence[Answer]]


class LoopBatches(Generic[Item, Answer]):
    def __init__(self) -> None:
        self._waiting: dict[Work[Item, Answer], dict[asyncio.Future[Answer], Item]] = {}

    def __call__(self, work: Work[Item, Answer], item: Item) -> asyncio.Future[Answer]:
        """It waits only for the other callers of this turn of the event loop."""
        loop = asyncio.get_running_loop()
        if work not in self._waiting:
            loop.call_soon(self._run, work)
        self._waiting.setdefault(work, {})[future := loop.create_future()] = item
        return future

    def _run(self, work: Work[Item, Answer]) -> None:
        wanted = {f: item for f, item in self._waiting.pop(work).items() if not f.done()}
        try:
            answers = work([*wanted.values()]) if wanted else []
        except Exception as error:  # Or their callers would wait for ever.
            for future in wanted:
                future.set_exception(error)
        else:
            for future, answer in zip(wanted, answers, strict=True):
                future.set_result(answer)
