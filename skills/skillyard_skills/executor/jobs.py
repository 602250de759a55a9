"""Runs a long call in the background, and tells its caller how far it is."""

import asyncio
import contextlib
import logging
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from skillyard_protos.status import Cause
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.job_pb2 import Job, ListJobsRequest, ListJobsResponse
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.bindings.outcomes import not_started
from skillyard_skills.executor.at_most_once import journaled, lost
from skillyard_skills.executor.calls import CheckedCall, Run
from skillyard_skills.executor.progress import Progress
from skillyard_skills.executor.redaction import shown_call
from skillyard_skills.journal.deferred import Deferred, Row

log = logging.getLogger("skillyard.executor")

MAX_RUNNING = 20
"""For one caller."""
# A job renews its row at each beat. One that has missed several has lost its executor.
BEAT_SECONDS, LEASE_SECONDS = 2.0, 10.0
_POLL_SECONDS, _CLOSING_SECONDS, _RECORDING_TRIES = 0.1, 3.0, 150


class Jobs:
    def __init__(self, rows: Deferred[Job], run: Run, clock: Callable[[], float]) -> None:
        self._rows, self._run, self._clock = rows, run, clock
        self._running: dict[str, tuple[Progress, asyncio.Task[None]]] = {}

    async def start(self, call: CheckedCall) -> pb.ExecuteResponse:
        job, now = Job(call=shown_call(call), caller=call.origin.caller), self._clock()
        job.create_time.FromMilliseconds(int(now * 1000))
        job.call.response.outcome = pb.OUTCOME_RUNNING
        job.call.response.approval_id = call.origin.approval.id
        row = Row(job, now + LEASE_SECONDS)
        try:
            if not await journaled(lambda: self._rows.add(row, call.origin.identity, MAX_RUNNING)):
                return not_started(pb.FAULT_UNSPECIFIED, "too many jobs are running already")
        except RefusedError as error:
            return not_started(pb.FAULT_UNREACHABLE, str(error))
        progress = Progress(job.id)
        detached = replace(call, origin=replace(call.origin, deadline=math.inf, job=progress))
        task = asyncio.create_task(self._work(detached, progress))
        self._running[job.id] = progress, task
        task.add_done_callback(lambda _: self._running.pop(job.id))
        return self._told(row).call.response

    async def get(self, id: str, caller: str | None) -> Job:
        """With None, whoever's it is. Raises RefusedError."""
        if not (row := await journaled(lambda: self._rows.get(id, caller))):
            raise RefusedError(Cause.NOT_FOUND, f"you have no job {id[:40]!r}")
        return self._told(row)

    async def listed(self, request: ListJobsRequest, caller: str) -> ListJobsResponse:
        def brief(row: Row[Job]) -> Job:
            without_result((job := self._told(row)).call.response)
            return job

        jobs, token = await journaled(lambda: self._rows.listed(request, brief, caller))
        return ListJobsResponse(jobs=jobs, next_page_token=token)

    async def everyones(self, request: ListJobsRequest) -> ListJobsResponse:
        """Arguments, notes and a failure's text may hold what only the caller may know."""

        def outline(row: Row[Job]) -> Job:
            job = self._told(row)
            ended = pb.ExecuteResponse(outcome=job.call.response.outcome)
            ended.fault = job.call.response.fault
            job.call.CopyFrom(pb.Step(skill=job.call.skill, response=ended))
            job.ClearField("note")
            return job

        jobs, token = await journaled(lambda: self._rows.listed(request, outline, None))
        return ListJobsResponse(jobs=jobs, next_page_token=token)

    async def cancel(self, id: str, caller: str, timeout: float) -> Job:
        def request(row: Row[Job]) -> None:
            row.record.cancel_requested |= row.open

        id = (await self.get(id, caller)).id
        await journaled(lambda: self._rows.change(id, request))
        if id in self._running:
            self._running[id][0].cancel()
        loop = asyncio.get_running_loop()
        end = loop.time() + min(1.5 * BEAT_SECONDS, timeout / 2)  # It may be another executor's.
        while (job := await self.get(id, caller)).call.response.outcome == pb.OUTCOME_RUNNING:
            if loop.time() >= end:
                break
            await asyncio.sleep(_POLL_SECONDS)
        return job

    async def close(self) -> None:
        """A job that does not end in a moment is lost, and is said to be at once."""

        def lose(row: Row[Job]) -> None:
            row.due = min(row.due, self._clock())

        if self._running:
            await asyncio.wait([t for _, t in self._running.values()], timeout=_CLOSING_SECONDS)
        for id, (_, task) in list(self._running.items()):
            task.cancel()
            with contextlib.suppress(RefusedError):
                await journaled(partial(self._rows.change, id, lose))

    async def _work(self, call: CheckedCall, progress: Progress) -> None:
        work = asyncio.ensure_future(self._run(call))
        try:
            # Nothing can come of a read, so nobody need wait for its thread.
            with progress.on_cancel(work.cancel if call.only_reads else lambda: None):
                while not (await asyncio.wait([work], timeout=BEAT_SECONDS))[0]:
                    await self._store(progress)
        finally:
            work.cancel()
            progress.cancel()  # A handler that has overrun stops at its next report.
        stopped = pb.ExecuteResponse(outcome=pb.OUTCOME_FAILED, fault=pb.FAULT_CANCELLED)
        answer = stopped if work.cancelled() else work.result()
        for _ in range(_RECORDING_TRIES):  # The journal is the only way to its caller.
            if await self._store(progress, answer):
                return
            await asyncio.sleep(BEAT_SECONDS)
        log.error("the outcome of the job %s was not recorded", progress.id)

    async def _store(self, progress: Progress, answer: pb.ExecuteResponse | None = None) -> bool:
        def update(row: Row[Job]) -> None:
            job, now = row.record, self._clock()
            progress.copy_to(job)
            row.due, row.open = now + LEASE_SECONDS, answer is None
            if answer:
                job.call.response.MergeFrom(answer)
                job.end_time.FromMilliseconds(int(now * 1000))

        try:
            row = await journaled(lambda: self._rows.change(progress.id, update))
        except RefusedError:
            return False
        if row and row.record.cancel_requested:
            progress.cancel()
        return True

    def _told(self, row: Row[Job]) -> Job:
        job, answer = row.record, row.record.call.response
        answer.job_id = job.id
        if row.open and (running := self._running.get(job.id)):
            running[0].copy_to(job)
        elif row.open and row.due <= self._clock():
            answer.MergeFrom(lost("the executor ended before the job did"))
        return job


def without_result(answer: pb.ExecuteResponse) -> None:
    for name in ("result", "steps", "suggestions", "attachments", "moved"):
        answer.ClearField(name)
