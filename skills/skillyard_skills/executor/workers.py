"""One attempt at a call, on threads that belong to its skill alone."""

import asyncio
import logging
import time
import traceback
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Any

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_READ, EFFECT_WRITE
from skillyard_protos.values import to_struct
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.bindings.handler import Call, Incomplete, SkillError, UnreachableError
from skillyard_skills.bindings.messages import to_result
from skillyard_skills.bindings.outcomes import FaultError, LateRefusalError, ended_by, not_started
from skillyard_skills.executor.calls import CheckedCall, Origin
from skillyard_skills.executor.progress import Progress

log = logging.getLogger("skillyard.executor")

THREADS = 8
OVERDUE = "an earlier, overdue write is still running"
# A binding to another system keeps the timeout itself, and knows whether its call was sent.
_GRACE_SECONDS = 1.0


class Workers:
    def __init__(
        self, context_for: Callable[[Origin], Call], check_again: Callable[[CheckedCall], None]
    ) -> None:
        self._context_for, self._check_again = context_for, check_again
        self._threads = ThreadPoolExecutor(THREADS)
        # Calls wait here and not in the pool, so one that gives up cannot be run later.
        self._free = asyncio.Semaphore(THREADS)
        # Each running attempt's arguments, and the time from which nobody waits for it.
        self._running: dict[asyncio.Future[pb.ExecuteResponse], tuple[dict[str, Any], float]] = {}

    def close(self) -> None:
        self._threads.shutdown(wait=False)

    def could_be_undone(self, call: CheckedCall) -> bool:
        """Whether an overdue write to the same target still runs, and might land after this one."""
        skill, now = call.entry.skill, time.monotonic()
        if skill.effect != EFFECT_WRITE:
            return False
        entities = [p.name for p in skill.inputs if p.rules.entity and not p.repeated]
        target = {name: call.arguments[name] for name in entities if name in call.arguments}
        return any(
            overdue <= now and all(other.get(name, id) == id for name, id in target.items())
            for other, overdue in self._running.values()
        )

    async def attempt(self, call: CheckedCall) -> pb.ExecuteResponse:
        timeout, deadline = call.entry.policy.timeout, call.origin.deadline
        if (left := deadline - time.monotonic()) <= 0:
            return not_started(pb.FAULT_TIMEOUT, "the caller's deadline had passed")
        job = call.origin.job or Progress("")
        try:
            async with asyncio.timeout(min(timeout, left)) as waiting:
                with job.on_cancel(lambda: None if waiting.expired() else waiting.reschedule(0)):
                    await self._free.acquire()
        except TimeoutError:
            busy = not_started(pb.FAULT_TIMEOUT, f"{THREADS} earlier calls are still running")
            return _cancelled() if job.cancelled else busy
        if refusal := self._refusal(call):
            self._free.release()
            return refusal
        running = asyncio.get_running_loop().run_in_executor(self._threads, self._run, call)
        self._running[running] = (call.arguments, min(time.monotonic() + timeout, deadline))
        running.add_done_callback(self._ended)
        remote = call.entry.binding and not call.entry.binding.python
        await asyncio.wait([running], timeout=timeout + (_GRACE_SECONDS if remote else 0))
        if running.done():
            return running.result()
        self._running[running] = (call.arguments, -1.0)  # The loop's timer can fire a little early.
        return ended_by(call.entry.skill, pb.FAULT_TIMEOUT, f"no answer within {timeout:g} s")

    def _refusal(self, call: CheckedCall) -> pb.ExecuteResponse | None:
        """For what has changed while the call waited."""
        if job := call.origin.job:
            try:
                self._check_again(call)
            except RefusedError as error:
                return not_started(pb.FAULT_UNSPECIFIED, str(error))
            if job.cancelled:
                return _cancelled()
        return not_started(pb.FAULT_TIMEOUT, OVERDUE) if self.could_be_undone(call) else None

    def _ended(self, running: asyncio.Future[pb.ExecuteResponse]) -> None:
        del self._running[running]
        self._free.release()

    def _run(self, call: CheckedCall) -> pb.ExecuteResponse:
        skill, job = call.entry.skill, call.origin.job
        try:
            returned = call.origin.release.handlers[skill.id](
                self._context_for(call.origin), call.arguments
            )
        except SkillError as error:
            if job and job.cancelled:  # It has undone what it began.
                return pb.ExecuteResponse(
                    outcome=pb.OUTCOME_FAILED, fault=pb.FAULT_CANCELLED, attempts=1
                )
            return ended_by(skill, pb.FAULT_REPORTED, str(error))
        except LateRefusalError as error:
            answer = ended_by(skill, pb.FAULT_REPORTED, str(error))
            if skill.effect != EFFECT_READ:
                answer.outcome = pb.OUTCOME_UNKNOWN
            return answer
        except UnreachableError as error:
            return ended_by(skill, pb.FAULT_UNREACHABLE, str(error))
        except FaultError as error:
            return ended_by(skill, error.fault, str(error))
        except TimeoutError as error:
            return ended_by(skill, pb.FAULT_TIMEOUT, f"the skill gave up waiting: {error}")
        except BaseException as error:  # Even sys.exit() in a handler ends only its own call.
            if job and job.cancelled and isinstance(error, CancelledError):
                return ended_by(skill, pb.FAULT_CANCELLED, "the job was stopped midway")
            frame = traceback.extract_tb(error.__traceback__)[-1]
            trace = f" (trace {call.origin.trace_id})" if call.origin.trace_id else ""
            log.error("%s crashed at %s:%s%s", skill.id, frame.filename, frame.lineno, trace)
            failure = f"the skill crashed: {type(error).__name__}: {error}"
            return ended_by(skill, pb.FAULT_CRASH, failure)
        try:
            result = to_struct(to_result(call.entry.rpc.output_type, skill.outputs, returned))
        except Exception as error:  # A handler can return anything at all.
            failure = f"the response breaks the skill's contract: {error}"
            return ended_by(skill, pb.FAULT_CONTRACT, failure)
        more = isinstance(returned, Incomplete)
        return pb.ExecuteResponse(
            outcome=pb.OUTCOME_DONE, result=result, attempts=1, incomplete=more
        )


def _cancelled() -> pb.ExecuteResponse:
    return not_started(pb.FAULT_CANCELLED, "the job was cancelled")
