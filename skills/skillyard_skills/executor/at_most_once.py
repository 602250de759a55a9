"""Runs calls through the journal. A repeat waits for the first outcome, wherever that is made."""

import asyncio
import logging
import math
import time
import weakref
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from cryptography.exceptions import InvalidTag
from sqlalchemy.exc import DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from skillyard_protos.status import Cause
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_READ
from skillyard_protos.values import to_struct
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.executor.approvers import approval_rules
from skillyard_skills.executor.calls import CheckedCall, Run
from skillyard_skills.executor.redaction import hidden_arguments
from skillyard_skills.journal.commands import Claim, Commands, Withdrawal

log = logging.getLogger("skillyard.executor")
Answer = TypeVar("Answer")

_POLL_SECONDS, _STARTING_SECONDS = 0.1, 10.0


class AtMostOnce:
    def __init__(self, journal: Commands, run: Run) -> None:
        self._journal, self._run = journal, run
        self._locks = weakref.WeakValueDictionary[str, asyncio.Lock]()

    async def run(
        self, call: CheckedCall, given: Mapping[str, Any], token: str, command_id: str
    ) -> pb.ExecuteResponse:
        """`given` are the arguments as the caller sent them."""
        if not (token or command_id):
            return await self._run(call)
        claim = _claim(call, given, token, command_id)
        if not (claim.reads and command_id and (call.entry.skill.job or approval_rules(call))):
            return await self._once(claim, call, self._run)
        # A read's id may come again with other values. Each set of them still starts only one job.
        own = replace(claim, token="", command_id=f"{command_id} {call.identity}")
        return await self._once(claim, call, lambda _: self._once(own, call, self._run))

    async def _once(self, claim: Claim, call: CheckedCall, run: Run) -> pb.ExecuteResponse:
        token, command_id = claim.token, claim.command_id
        # Only a command's row says that its call is running. Repeats of a bare token queue here.
        lock = asyncio.Lock() if command_id else self._locks.setdefault(token, asyncio.Lock())
        async with lock:
            try:
                left = call.origin.deadline - time.monotonic()
                first, running = await settled(lambda: self._journal.start(claim), left)
            except RefusedError as error:
                if not (claim.reads and error.refusal.cause == Cause.UNAVAILABLE):
                    raise
                return await run(call)  # Reads go on while the journal is away.
            if first:
                first.replayed, first.running = True, running
                return first
            outcome = await run(call)
            try:
                await journaled(lambda: self._journal.record(claim, outcome))
            except RefusedError as error:  # The call has run, and its caller must hear so.
                log.error("the outcome of %s was not recorded: %s", call.entry.skill.id, error)
            return outcome

    async def withdraw(self, what: Withdrawal, timeout: float | None) -> pb.RevokeResponse:
        left = math.inf if timeout is None else timeout
        response, _ = await settled(lambda: self._journal.withdraw(what), left)
        return response


def _longest_run(call: CheckedCall) -> float:
    """The seconds within which a call has its answer. A job's is that it has started."""
    skill, pack = call.entry.skill, call.origin.pack
    skills = [skill.id, *(skill.present[name].skill for name in call.present)]
    parts = [pack.entries[part.id] for each in skills for part in pack.parts(each)]
    return _STARTING_SECONDS if skill.job else sum(part.policy.timeout + 1 for part in parts) + 1


def lost(failure: str) -> pb.ExecuteResponse:
    fault = pb.FAULT_ANSWER_LOST
    return pb.ExecuteResponse(outcome=pb.OUTCOME_UNKNOWN, fault=fault, failure=failure)


async def journaled(operation: Callable[[], Answer]) -> Answer:
    try:
        return await asyncio.to_thread(operation)
    except (DBAPIError, PoolTimeoutError) as error:
        cause = getattr(error, "orig", error)
        raise RefusedError(Cause.UNAVAILABLE, f"the journal cannot be written: {cause}") from error
    except InvalidTag as error:
        message = "the journal's record of this cannot be read; it may have run before, and not now"
        raise RefusedError(Cause.OUTCOME_UNKNOWN, message) from error


async def settled(
    operation: Callable[[], tuple[Answer, float]], left: float
) -> tuple[Answer, bool]:
    """Asks again while a call is still running, for up to half of the `left` seconds.

    Also returns whether it still is.
    """
    loop = asyncio.get_running_loop()
    answer, running = await journaled(operation)
    asked = loop.time()
    end = asked + min(running, left / 2)
    while running and asked < end:  # The last look begins after the end, and so sees a lapse.
        await asyncio.sleep(_POLL_SECONDS)
        asked = loop.time()
        try:
            answer, running = await journaled(operation)
        except RefusedError:
            break  # A refusal would say that nothing ran.
    return answer, running > 0


def _claim(call: CheckedCall, given: Mapping[str, Any], token: str, command_id: str) -> Claim:
    skill, secret = call.entry.skill, hidden_arguments(call)
    told = {name: value for name, value in given.items() if name not in secret}
    return Claim(
        token,
        command_id,
        call.origin.caller,
        call.identity,
        call.flow,
        pb.Step(skill=skill.id, arguments=to_struct(told)),
        seconds=_longest_run(call),
        reads=skill.effect == EFFECT_READ and not call.needs_confirmation,
    )
