"""Prometheus metrics: what passes through the server, and the state of its queues and breakers."""

import asyncio
import contextlib
from collections.abc import Callable, Coroutine, Iterator, Mapping, Sized
from dataclasses import dataclass, field
from typing import Any

from google.protobuf.message import Message
from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    Metric,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, SummaryMetricFamily
from prometheus_client.registry import Collector

from skillyard.errors import SkillyardError
from skillyard_batching import QueueStats
from skillyard_protos.status import Cause
from skillyard_protos.v1 import approval_pb2, executor_pb2, router_pb2
from skillyard_protos.values import enum_name, outcome_name

_SECONDS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30)
_ENDINGS = ("refused", "completed", "failed", "expired", "cancelled")
_BREAKER_SECONDS = 2.0


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        ProcessCollector(registry=self._registry)

        def seconds(name: str, meaning: str, label: str) -> Histogram:
            full = f"skillyard_{name}_seconds"
            return Histogram(full, meaning, [label], buckets=_SECONDS, registry=self._registry)

        def count(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"skillyard_{name}", meaning, labels, registry=self._registry)

        self._rpcs = seconds("rpc", "Time for an RPC that was answered.", "method")
        self._steps = seconds("step", "Time for a step of Handle.", "step")
        self._skills = seconds("skill", "Time for a call of a skill, with retries.", "skill")
        self._errors = count("rpc_errors", "RPCs that got an error.", "method", "reason")
        self._decisions = count("decisions", "Commands decided by Handle.", "decision")
        self._calls = count("skill_calls", "Calls of a skill.", "skill", "outcome")

    def watch(self, gauges: "Gauges") -> None:
        self._registry.register(gauges)

    def page(self) -> bytes:
        """In Prometheus' text format. It waits for the event loop, so call it on a thread."""
        return generate_latest(self._registry)

    def refused(self, method: str, cause: Cause) -> None:
        self._errors.labels(method, cause.name).inc()

    def answered(self, method: str, request: Message, response: Message, seconds: float) -> None:
        self._rpcs.labels(method).observe(seconds)
        if isinstance(response, executor_pb2.ExecuteResponse):
            assert isinstance(request, executor_pb2.ExecuteRequest)
            self._called(request.skill, response, seconds)
        if isinstance(response, approval_pb2.ApproveResponse):
            self._called(response.approval.call.skill, response.approval.call.response, seconds)
        if isinstance(response, router_pb2.HandleResponse):
            assert isinstance(request, router_pb2.HandleRequest)
            if response.trace_id == request.trace_id:  # Or it is an earlier request's answer.
                self._handled(request.conversation.pending, response)
                for command in filter(_was_approved, response.commands):
                    self._called(command.skill, command.execution, seconds)

    def _handled(self, pending: router_pb2.Pending, response: router_pb2.HandleResponse) -> None:
        """Commands that waited for an answer bring back stages that were counted before."""
        counted = [stage for c in (pending.command, *pending.remaining) for stage in c.stages]
        for command in response.commands:
            for stage in (stage for stage in command.stages if stage not in counted):
                self._steps.labels(stage.name).observe(took := stage.duration.ToNanoseconds() / 1e9)
                if stage.name == "gate":
                    self._decisions.labels(enum_name(router_pb2.Decision, command.decision)).inc()
                if stage.name == "execute":
                    self._called(command.skill, command.execution, took)

    def _called(self, skill: str, answer: executor_pb2.ExecuteResponse, seconds: float) -> None:
        if not answer.replayed:
            self._skills.labels(skill).observe(seconds)
            outcome = "fallback" if answer.fallback else outcome_name(answer)
            self._calls.labels(skill, outcome).inc()


def _was_approved(command: router_pb2.Command) -> bool:
    acted = command.decision == router_pb2.DECISION_EXECUTE
    return acted and command.tracking.kind == router_pb2.TRACKING_KIND_APPROVE


@dataclass(eq=False)
class Gauges(Collector):
    """The server's present state, which each scrape reads on a thread."""

    queues: Callable[[], Mapping[str, QueueStats]]
    cache_lookups: Callable[[], Mapping[str, Mapping[str, int]]]
    breakers: Callable[[float], Coroutine[Any, Any, Mapping[str, int]]]
    workers: Sized
    worker_jobs: Mapping[str, int]
    loop: asyncio.AbstractEventLoop = field(default_factory=asyncio.get_running_loop)

    def collect(self) -> Iterator[Metric]:
        yield from self._queues()
        lookups = CounterMetricFamily(
            "skillyard_cache_lookups", "Hits and misses.", labels=["cache", "result"]
        )
        for cache, results in self.cache_lookups().items():
            for result in ("hit", "miss"):
                lookups.add_metric([cache, result], results[result])
        yield lookups
        yield GaugeMetricFamily("skillyard_workers", "Those running.", len(self.workers))
        jobs = CounterMetricFamily("skillyard_worker_jobs", "How they ended.", labels=["ending"])
        for ending, count in self.worker_jobs.items():
            jobs.add_metric([ending], count)
        yield jobs
        yield self._breakers()

    def _queues(self) -> list[Metric]:
        depth = GaugeMetricFamily("skillyard_queue_depth", "Requests waiting.", labels=["queue"])
        wait = SummaryMetricFamily("skillyard_queue_wait_seconds", "Waiting.", labels=["queue"])
        size = SummaryMetricFamily("skillyard_batch_items", "Items in a batch.", labels=["queue"])
        ended = CounterMetricFamily(
            "skillyard_queue_requests", "How requests ended.", labels=["queue", "ending"]
        )
        for queue, stats in self.queues().items():
            depth.add_metric([queue], stats.depth)
            wait.add_metric([queue], stats.items, stats.wait_seconds)
            size.add_metric([queue], stats.batches, stats.items)
            for ending in _ENDINGS:
                ended.add_metric([queue, ending], getattr(stats, ending))
        return [depth, wait, size, ended]

    def _breakers(self) -> Metric:
        """Empty while the executor does not answer."""
        states = GaugeMetricFamily(
            "skillyard_breaker_state", "1 closed, 2 open, 3 half open.", labels=["skill"]
        )
        asking = self.breakers(_BREAKER_SECONDS)
        with contextlib.suppress(SkillyardError, TimeoutError):
            answer = asyncio.run_coroutine_threadsafe(asking, self.loop).result(_BREAKER_SECONDS)
            for skill, state in sorted(answer.items()):
                states.add_metric([skill], state)
        return states
