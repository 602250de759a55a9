"""Runs an atomic skill under its policy: the breaker, then attempts with backoff between them."""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from tenacity import AsyncRetrying, RetryCallState, retry_if_result, wait_exponential_jitter

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_READ, EFFECT_WRITE
from skillyard_skills.bindings.outcomes import not_started
from skillyard_skills.executor.breaker import Breaker
from skillyard_skills.executor.calls import CheckedCall
from skillyard_skills.executor.workers import OVERDUE, Workers
from skillyard_skills.pack import Pack

# A write is sent again only if it surely did nothing. After any other fault the first may still be
# under way, and could land after someone's later write while the second is reported as done.
_RETRIED = {
    EFFECT_READ: (pb.FAULT_UNREACHABLE, pb.FAULT_CRASH, pb.FAULT_TIMEOUT, pb.FAULT_ANSWER_LOST),
    EFFECT_WRITE: (pb.FAULT_UNREACHABLE,),
}
_BACKOFF_SECONDS = wait_exponential_jitter(multiplier=0.1, max=2.0, jitter=0.05)


@dataclass(frozen=True)
class PolicyRunner:
    workers: Workers
    breaker: Breaker

    async def run(self, call: CheckedCall) -> pb.ExecuteResponse:
        if (met := self.breaker.admit(call.entry.policy.breaker)) == pb.BREAKER_STATE_OPEN:
            return not_started(pb.FAULT_CIRCUIT_OPEN, "the skill has failed too often of late")
        healthy = None
        try:
            again = met == pb.BREAKER_STATE_CLOSED and not call.entry.skill.job
            retries = call.entry.policy.retries if again else 0
            answer = await self._retried(call, retries)
            if answer.attempts and answer.fault != pb.FAULT_CANCELLED:
                healthy = answer.fault in (pb.FAULT_UNSPECIFIED, pb.FAULT_REPORTED)
            if (answer.outcome, answer.fault) == (pb.OUTCOME_UNKNOWN, pb.FAULT_REPORTED):
                answer.fault = pb.FAULT_CRASH  # To a caller, "reported" means that nothing changed.
            return answer
        finally:
            self.breaker.record(met, healthy)

    async def _retried(self, call: CheckedCall, retries: int) -> pb.ExecuteResponse:
        answers: list[pb.ExecuteResponse] = []
        faults = _RETRIED.get(call.entry.skill.effect, ())

        async def attempt() -> pb.ExecuteResponse:
            answers.append(await self.workers.attempt(call))
            return answers[-1]

        def spent(state: RetryCallState) -> bool:
            """Whether no retry is left, or no time for one as slow as those so far."""
            each = ((state.seconds_since_start or 0) - state.idle_for) / state.attempt_number
            end = time.monotonic() + state.upcoming_sleep + each
            return state.attempt_number > retries or end > call.origin.deadline

        await AsyncRetrying(
            retry=retry_if_result(lambda answer: answer.attempts and answer.fault in faults),
            wait=_BACKOFF_SECONDS,
            stop=spent,
            retry_error_callback=lambda _: None,
        )(attempt)
        return _overall(answers)


class Runners:
    """By skill and not by release, so that an open breaker or an overdue write outlasts a swap."""

    def __init__(self, new: Callable[[], PolicyRunner]) -> None:
        self.by_skill = defaultdict[str, PolicyRunner](new)

    async def run(self, call: CheckedCall) -> pb.ExecuteResponse:
        if self._could_be_undone(call):
            return not_started(pb.FAULT_TIMEOUT, OVERDUE)
        return await self.by_skill[call.entry.skill.id].run(call)

    def _could_be_undone(self, call: CheckedCall) -> bool:
        """A skill and its fallbacks make the same change, so an overdue one holds back them all."""
        pack = call.origin.pack
        return any(
            runner.workers.could_be_undone(call)
            and _last_fallback(pack, skill) == _last_fallback(pack, call.entry.skill.id)
            for skill, runner in self.by_skill.items()
        )


def _last_fallback(pack: Pack, skill: str) -> str:
    while (entry := pack.entries.get(skill)) and entry.policy.fallback:
        skill = entry.policy.fallback
    return skill


def _overall(answers: list[pb.ExecuteResponse]) -> pb.ExecuteResponse:
    """The last attempt that started."""
    answer = max(reversed(answers), key=lambda each: each.attempts)
    answer.attempts = sum(each.attempts for each in answers)
    return answer
