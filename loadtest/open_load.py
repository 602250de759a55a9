"""Sends `Handle` requests at a set rate, whether or not the earlier ones have been answered."""

import asyncio
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass

import grpc

from skillyard_protos.v1.router_pb2 import HandleRequest
from skillyard_protos.v1.router_pb2_grpc import RouterServiceStub

_TIMEOUT = 10.0


@dataclass(frozen=True)
class Load:
    latencies: list[float]
    """Seconds, in rising order, of the requests that were answered."""
    failed: int
    seconds: float

    @property
    def qps(self) -> float:
        return len(self.latencies) / self.seconds

    def milliseconds(self, quantile: float) -> float:
        if not self.latencies:
            return float("inf")
        return 1000 * self.latencies[int(quantile * len(self.latencies))]


def drive(target: str, sentences: Sequence[str], rate: float | None) -> Load:
    """`rate` requests a second, at random moments; None sends them one at a time."""
    return asyncio.run(_drive(target, sentences, rate))


async def _drive(target: str, sentences: Sequence[str], rate: float | None) -> Load:
    async with grpc.aio.insecure_channel(target, [("grpc.enable_http_proxy", 0)]) as channel:
        await asyncio.wait_for(channel.channel_ready(), _TIMEOUT)
        router, start = RouterServiceStub(channel), time.perf_counter()

        async def send(text: str, due: float) -> float | None:
            await asyncio.sleep(due - time.perf_counter())
            try:
                await router.Handle(HandleRequest(text=text, route_only=True), timeout=_TIMEOUT)
            except grpc.aio.AioRpcError:
                return None
            return (
                time.perf_counter() - due
            )  # From when it was due, so a late sender hides nothing.

        span = 0.0
        if rate is None:
            times = [await send(text, time.perf_counter()) for text in sentences]
        else:
            span, chance = len(sentences) / rate, random.Random(0)
            times = await asyncio.gather(
                *(send(t, start + chance.uniform(0, span)) for t in sentences)
            )
        answered = sorted(seconds for seconds in times if seconds is not None)
        return Load(answered, len(times) - len(answered), max(span, time.perf_counter() - start))
