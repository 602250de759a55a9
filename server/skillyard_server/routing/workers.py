"""Shares the reading of sentences with other processes, since Python uses one core in each.

A worker only computes. It runs no skill, so what it does not answer, because it has
ended or has yet to take up a release or a table, is simply computed here.
"""

import asyncio
import itertools
import math
import pickle
from collections import Counter
from dataclasses import dataclass
from typing import Any

from skillyard.errors import DeadlineExceededError, error_for
from skillyard.pipeline import decided
from skillyard.steps.turn import Turn
from skillyard.transport.deadline import Deadline
from skillyard_protos.status import Refusal
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_server.release.release import Release
from skillyard_server.routing.access import Requester
from skillyard_server.routing.engine import Engine
from skillyard_server.storage.cache import code_of
from skillyard_skills.access.tokens import Principal
from skillyard_skills.pack import Pack

_HEADER = 4  # Bytes, for a message's length.
_SILENT_SECONDS, _PASSING_SECONDS = 5.0, 60.0  # After either, a worker is replaced.


@dataclass(frozen=True)
class Job:
    edition: tuple[str, ...]
    principal: Principal
    method: str
    """One of the engine's, or `decided`."""
    arguments: tuple[Any, ...]


def identity_of(pack: Pack) -> tuple[str, str]:
    """What a worker that starts later, from the same files, must still share with its server."""
    shared = (f"skillyard_skills.{part}" for part in ("access", "entities", "pack"))
    return pack.name, code_of("skillyard", "skillyard_server", *shared)


def edition_of(release: Release) -> tuple[str, ...]:
    """All that an answer depends on beside the request."""
    return release.id, *(table.digest for table in release.pack.tables.values())


class Channel:
    """Between a server and its own child, which alone may be trusted with a pickle."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    def send(self, message: object) -> None:
        if not self._writer.is_closing():
            body = pickle.dumps(message)
            self._writer.write(len(body).to_bytes(_HEADER) + body)

    async def receive(self) -> Any:
        """None once the other end has gone."""
        try:
            size = int.from_bytes(await self._reader.readexactly(_HEADER))
            return pickle.loads(await self._reader.readexactly(size))
        except (asyncio.IncompleteReadError, ConnectionError):
            return None

    def close(self) -> None:
        self._writer.close()


class Worker:
    """The server's end of one."""

    def __init__(self, channel: Channel) -> None:
        self._channel, self._numbers = channel, itertools.count()
        self._silence, self._passing_since = asyncio.timeout(None), math.inf
        self.unanswered: dict[int, asyncio.Future[Any]] = {}

    @property
    def is_late(self) -> bool:
        """Whether it still owes an answer that nobody waits for any more."""
        oldest = itertools.islice(self.unanswered.values(), 1)
        return self._silence.expired() or any(future.done() for future in oldest)

    def ask(self, job: Job, timeout: float) -> asyncio.Future[Any]:
        loop = asyncio.get_running_loop()
        if not self.unanswered:
            self._silence.reschedule(loop.time() + _SILENT_SECONDS)
        self._channel.send((number := next(self._numbers), job, timeout))
        future = self.unanswered[number] = loop.create_future()
        return future

    async def take_answers(self) -> str:
        """Returns why it is of no more use. What it leaves unanswered then gets None."""
        try:
            async with self._silence:
                while message := await self._channel.receive():
                    if self._take(*message) > _PASSING_SECONDS:
                        return "keeps a release or a table that is not the server's"
            return "has ended"
        except TimeoutError:
            return "has stopped answering"
        finally:
            for future in self.unanswered.values():
                if not future.done():
                    future.set_result(None)

    def _take(self, number: int, answer: object) -> float:
        """Returns for how many seconds it has passed every job back."""
        if not (future := self.unanswered.pop(number)).done():
            future.set_result(answer)
        now = asyncio.get_running_loop().time()
        self._silence.reschedule(now + _SILENT_SECONDS if self.unanswered else None)
        self._passing_since = min(self._passing_since, now) if answer is None else math.inf
        return now - self._passing_since


class Workers:
    def __init__(self) -> None:
        self.running: list[Worker] = []
        self.jobs = Counter(answered=0, passed=0)
        """How many were answered, and how many passed back to the server."""
        self._decided_here = 0

    async def decide(
        self,
        engine: Engine,
        requester: Requester,
        turn: Turn,
        subject: pb.Command | None,
        sentence: str,
    ) -> list[pb.Command]:
        """By the process that has the least to do, and by this one where that is level."""
        worker = min(self._available, key=lambda each: len(each.unanswered), default=None)
        if worker and len(worker.unanswered) < self._decided_here:
            edition = edition_of(engine.live.named(turn.catalog.about.release))
            job = Job(edition, requester.principal, "decided", (turn.request, subject, sentence))
            if (commands := await self._answer(worker, job, turn.deadline)) is not None:
                return list(commands)
        self._decided_here += 1
        try:
            if worker:  # A known sentence never waits, and those beside it would find us idle.
                await asyncio.sleep(0)
            return await decided(turn, subject, sentence)
        finally:
            self._decided_here -= 1

    async def step(
        self, engine: Engine, requester: Requester, method: str, request: Any, timeout: float
    ) -> Any:
        """For an SDK's pipeline. A text's steps go to one process, which has encoded it."""
        deadline, processes = Deadline(timeout), [None, *self._available]
        if worker := processes[hash(request.text) % len(processes)]:
            release = engine.live.named(request.release)
            request.release = release.id
            job = Job(edition_of(release), requester.principal, method, (request,))
            if (response := await self._answer(worker, job, deadline)) is not None:
                return response
            timeout = deadline.left()
        return await getattr(engine, method)(request, timeout)

    @property
    def _available(self) -> list[Worker]:
        return [worker for worker in self.running if not worker.is_late]

    async def _answer(self, worker: Worker, job: Job, deadline: Deadline) -> Any:
        try:
            async with asyncio.timeout(timeout := deadline.left()):
                answer = await worker.ask(job, timeout)
        except TimeoutError:
            raise DeadlineExceededError("a worker did not answer in time") from None
        self.jobs["passed" if answer is None else "answered"] += 1
        if isinstance(answer, Refusal):
            raise error_for(answer)
        return answer
