"""Our queue beside `batched`, Ray Serve's batching and none: one encoder, mixed lengths, bursts."""

import asyncio
import contextlib
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import uvloop
from batched.aio import dynamically  # type: ignore[import-not-found]

from loadtest.baselines.ray_batching import ray_batch
from loadtest.open_load import milliseconds
from loadtest.reporting import parser_for, report
from loadtest.sentences import distinct_sentences
from skillyard_batching import BatchQueue, QueueFullError
from skillyard_server.models.encoder import Passage, SentenceEncoder
from skillyard_server.models.names import CPU_ENCODER
from skillyard_server.settings import Settings

Work = Callable[[Sequence[Passage]], Sequence[object]]
Submit = Callable[[Passage], Awaitable[object]]

DEADLINE = 0.3
_LONG_SHARE, _LONG_SENTENCES = 0.15, 8
# Seconds, and the load in them as a share of capacity. The mean is about 1.
_CYCLE = ((1.0, 2.0), (2.0, 0.5))
_IN_TIME = "Answered in time"


@contextlib.asynccontextmanager
async def _ours(work: Work, items: int) -> AsyncIterator[Submit]:
    patience = Settings().patience
    async with BatchQueue(
        work, size=lambda p: p.tokens, max_items=items, patience=patience
    ) as queue:
        yield partial(queue.submit, timeout=DEADLINE)


@contextlib.asynccontextmanager
async def _theirs(kind: str, work: Work, items: int) -> AsyncIterator[Submit]:
    """Each gets a thread for the model, and a caller who cancels at the deadline."""
    with ThreadPoolExecutor(1) as thread:

        async def run(passages: list[Passage]) -> Sequence[object]:
            return await asyncio.get_running_loop().run_in_executor(thread, work, passages)

        submit: Submit = lambda passage: run([passage])  # noqa: E731
        if kind == "batched":
            submit = dynamically(run, batch_size=items, timeout_ms=1.0)
        elif kind == "Ray Serve":
            submit = ray_batch(run, items)
        yield lambda passage: asyncio.wait_for(submit(passage), DEADLINE)


async def _offer(submit: Submit, arrivals: Sequence[tuple[float, Passage]]) -> dict[str, float]:
    latencies, refused, start = [], [], time.perf_counter()

    async def send(passage: Passage, due: float) -> None:
        try:
            await submit(passage)
            latencies.append(time.perf_counter() - due)
        except QueueFullError:
            refused.append(due)
        except TimeoutError:
            pass

    async with asyncio.TaskGroup() as sending:
        for moment, passage in arrivals:
            await asyncio.sleep(start + moment - time.perf_counter())
            sending.create_task(send(passage, start + moment))
    in_time = [seconds for seconds in latencies if seconds <= DEADLINE]
    return {
        _IN_TIME: len(in_time),
        "Their p50, ms": milliseconds(in_time, 0.5),
        "Refused at once": len(refused),
        "Late": len(arrivals) - len(in_time) - len(refused),
    }


def _arrivals(encoder: SentenceEncoder, cycles: int) -> list[tuple[float, Passage]]:
    chance, sentences = random.Random(0), distinct_sentences(3000)

    def passage() -> Passage:
        count = _LONG_SENTENCES if chance.random() < _LONG_SHARE else 1
        return encoder.passage("，".join(chance.sample(sentences, count)), query=True)

    sample, began = [[passage() for _ in range(8)] for _ in range(40)], time.perf_counter()
    capacity = sum(len(encoder.encode(batch)) for batch in sample) / (time.perf_counter() - began)
    moments, start = [], 0.0
    for seconds, share in _CYCLE * cycles:
        moments += [
            start + chance.uniform(0, seconds) for _ in range(int(seconds * share * capacity))
        ]
        start += seconds
    return [(moment, passage()) for moment in sorted(moments)]


async def _own_cost(callers: int) -> float:
    """Microseconds a request, with work that takes no time."""
    async with BatchQueue[int, int](lambda items: items) as queue:

        async def call() -> None:
            for item in range(20_000 // callers):
                await queue.submit(item, timeout=10)

        began = time.perf_counter()
        await asyncio.gather(*(call() for _ in range(callers)))
        return 1e6 * (time.perf_counter() - began) / queue.stats.completed


def main() -> None:
    parser = parser_for("batching", __doc__)
    parser.add_argument("--cycles", type=int, default=5, help="of three seconds, for each row")
    options = parser.parse_args()
    encoder = SentenceEncoder.load(CPU_ENCODER, "cpu", int8=True)
    arrivals = _arrivals(encoder, options.cycles)

    async def measure(queue: contextlib.AbstractAsyncContextManager[Submit]) -> dict[str, float]:
        async with queue as submit:
            return await _offer(submit, arrivals)

    ours = uvloop.run(measure(_ours(encoder.encode, encoder.useful_batch)))
    theirs = {
        f"{kind}, {items}": uvloop.run(measure(_theirs(kind, encoder.encode, items)))
        for kind in ("batched", "Ray Serve")
        for items in (8, 32)
    } | {"no batching": uvloop.run(measure(_theirs("none", encoder.encode, 1)))}
    report(
        options,
        {"Skillyard": ours, **theirs},
        requests=len(arrivals),
        own_microseconds_alone=uvloop.run(_own_cost(1)),
        own_microseconds_among_32=uvloop.run(_own_cost(32)),
        ratio=ours[_IN_TIME] / max(1, *(row[_IN_TIME] for row in theirs.values())),
    )


if __name__ == "__main__":
    main()
