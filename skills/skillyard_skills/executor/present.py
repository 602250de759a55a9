"""Runs a write that was worked out from present values only if they still hold."""

import asyncio
import json
import weakref
from collections.abc import Mapping
from dataclasses import replace

from skillyard_protos.present import UnreadError, arguments_for, present_in
from skillyard_protos.status import Cause
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.bindings.outcomes import not_started
from skillyard_skills.executor.calls import CheckedCall, Run


def expecting(call: CheckedCall, present: Mapping[str, float] | None) -> CheckedCall:
    """Raises RefusedError."""
    skill, expected = call.entry.skill, dict(present or {})
    if unread := expected.keys() - skill.present.keys():
        message = f"{skill.id} names no read for the present {min(unread)}; nothing ran"
        raise RefusedError(Cause.INVALID_REQUEST, message)
    return replace(call, present=expected)


class UnlessMoved:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._locks = weakref.WeakValueDictionary[str, asyncio.Lock]()

    async def run(self, call: CheckedCall) -> pb.ExecuteResponse:
        if not call.present:
            return await self._run(call)
        skill = call.entry.skill
        # Two changes to one thing take turns, or both would find the old value.
        targets = [arguments_for(read, call.arguments) for _, read in sorted(skill.present.items())]
        key = json.dumps([skill.id, targets], sort_keys=True)
        async with self._locks.setdefault(key, asyncio.Lock()):
            try:
                now = {name: await self._read(call, name) for name in call.present}
            except (RefusedError, UnreadError) as error:
                return not_started(pb.FAULT_UNVERIFIED, str(error))
            if not (moved := {n: value for n, value in now.items() if value != call.present[n]}):
                return await self._run(call)
        told = (f"{n} was {call.present[n]:.15g}, and is now {v:.15g}" for n, v in moved.items())
        answer = not_started(pb.FAULT_MOVED, "; ".join(told))
        answer.moved.update(moved)
        return answer

    async def _read(self, call: CheckedCall, name: str) -> float:
        """With the caller's own access."""
        read = call.entry.skill.present[name]
        checked = call.origin.check(read.skill, arguments_for(read, call.arguments))
        if checked.needs_confirmation:
            raise UnreadError(f"{read.skill} is no longer a read")
        return present_in(await self._run(checked), read)
