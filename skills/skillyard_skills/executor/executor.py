"""Checks a call, runs it at most once for each confirmation, and says honestly how it ended."""

import asyncio
import json
import logging
import time
import traceback
import weakref
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy.exc import DBAPIError

from skillyard_protos.status import Cause
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_READ, EFFECT_WRITE
from skillyard_protos.values import to_struct
from skillyard_skills.access import Situation
from skillyard_skills.executor.bindings import load_handlers
from skillyard_skills.executor.journal import Journal
from skillyard_skills.executor.messages import given_values, to_message, to_result
from skillyard_skills.executor.refusal import RefusedError
from skillyard_skills.handler import Call, SkillError
from skillyard_skills.pack import Entry, Pack
from skillyard_skills.validation import defaults

log = logging.getLogger("skillyard.executor")
Answer = TypeVar("Answer")

CONFIRMATION_SECONDS = 300.0
_THREADS_A_SKILL = 8


@dataclass(frozen=True)
class _CheckedCall:
    entry: Entry
    arguments: dict[str, Any]
    caller: str

    @property
    def identity(self) -> str:
        """What a confirmation token is bound to."""
        skill = self.entry.skill
        return json.dumps([self.caller, skill.id, skill.method, self.arguments], sort_keys=True)


class Executor:
    def __init__(
        self,
        pack: Pack,
        data_dir: Path,
        confirmation_seconds: float = CONFIRMATION_SECONDS,
        clock: Callable[[], float] = time.time,
        environment: str = "",
    ) -> None:
        self.pack = pack
        self._handlers = load_handlers(pack)
        self._pack_dir = data_dir / "packs" / pack.name
        self._pack_dir.mkdir(parents=True, exist_ok=True)
        self._journal = Journal(data_dir / "journal.db", clock)
        self._confirmation_seconds = confirmation_seconds
        self._clock = clock
        self._environment = environment
        # A pool for each skill, so that one that hangs cannot take the others' threads.
        self._threads = {skill: ThreadPoolExecutor(_THREADS_A_SKILL) for skill in self._handlers}
        self._running: set[asyncio.Task[pb.ExecuteResponse]] = set()
        self._token_locks = weakref.WeakValueDictionary[str, asyncio.Lock]()

    async def prepare(
        self, skill: str, arguments: Mapping[str, Any], caller: str, roles: Collection[str] = ()
    ) -> pb.PrepareResponse:
        call = self._check(skill, arguments, caller, roles)
        token, expires = await _journaled(
            self._journal.issue, call.identity, self._confirmation_seconds
        )
        response = pb.PrepareResponse(confirmation_token=token)
        response.expire_time.FromMilliseconds(int(expires * 1000))
        return response

    async def execute(
        self,
        skill: str,
        arguments: Mapping[str, Any],
        caller: str,
        token: str = "",
        roles: Collection[str] = (),
    ) -> pb.ExecuteResponse:
        call = self._check(skill, arguments, caller, roles)
        if not token and call.entry.skill.effect not in (EFFECT_READ, EFFECT_WRITE):
            raise RefusedError(
                Cause.CONFIRMATION_REQUIRED, f"{skill} needs a confirmation token from Prepare"
            )
        # A caller who hangs up must not stop a started call from reaching the journal.
        task = asyncio.create_task(self._run_once(call, token) if token else self._run(call))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return await asyncio.shield(task)

    async def close(self) -> None:
        await asyncio.gather(*self._running, return_exceptions=True)
        for threads in self._threads.values():
            threads.shutdown(wait=False, cancel_futures=True)
        self._journal.close()

    def _now(self) -> datetime:
        return datetime.fromtimestamp(self._clock()).astimezone()

    def _check(
        self, skill: str, arguments: Mapping[str, Any], caller: str, roles: Collection[str]
    ) -> _CheckedCall:
        if (entry := self.pack.entries.get(skill)) is None:
            raise RefusedError(Cause.UNKNOWN_SKILL, f"there is no skill {skill!r}")
        if barred := Situation(roles, self._environment, self._now().time()).bars(entry.skill):
            raise RefusedError(Cause.NOT_ALLOWED, f"{skill} {barred}; nothing ran")
        request = to_message(entry.method.input_type, entry.skill.inputs, arguments)
        if skill not in self._handlers:
            raise RefusedError(Cause.SKILL_NOT_BOUND, f"no code is bound to {skill}; nothing ran")
        inputs = entry.skill.inputs
        return _CheckedCall(entry, defaults(inputs) | given_values(request, inputs), caller)

    async def _run_once(self, call: _CheckedCall, token: str) -> pb.ExecuteResponse:
        async with self._token_locks.setdefault(token, asyncio.Lock()):
            if first := await _journaled(self._journal.spend, token, call.identity):
                first.replayed = True
                return first
            outcome = await self._run(call)
            try:
                await _journaled(self._journal.record, token, outcome)
            except RefusedError as error:  # The call has run, and its caller must hear so.
                log.error("the outcome of %s was not recorded: %s", call.entry.skill.id, error)
            return outcome

    async def _run(self, call: _CheckedCall) -> pb.ExecuteResponse:
        entry = call.entry
        running = asyncio.get_running_loop().run_in_executor(
            self._threads[entry.skill.id], partial(self._call_handler, call)
        )
        try:
            return await asyncio.wait_for(running, entry.timeout)
        except TimeoutError:
            return _broke_off(entry, f"no answer within {entry.timeout:g} s")

    def _call_handler(self, call: _CheckedCall) -> pb.ExecuteResponse:
        entry = call.entry
        context = Call(call.caller, self._now(), self._pack_dir)
        try:
            returned = self._handlers[entry.skill.id](context, **call.arguments)
        except SkillError as error:
            return pb.ExecuteResponse(outcome=pb.OUTCOME_FAILED, failure=str(error))
        except BaseException as error:  # Even sys.exit() in a handler ends only its own call.
            log.error("%s crashed at %s", entry.skill.id, _origin(error))
            return _broke_off(entry, f"the skill crashed: {type(error).__name__}: {error}")
        try:
            result = to_result(entry.method.output_type, entry.skill.outputs, returned)
            return pb.ExecuteResponse(outcome=pb.OUTCOME_DONE, result=to_struct(result))
        except Exception as error:  # A handler can return anything at all.
            return _broke_off(entry, f"the response breaks the skill's contract: {error}")


def _broke_off(entry: Entry, failure: str) -> pb.ExecuteResponse:
    """A read that breaks off has failed. Anything else may have taken effect first."""
    outcome = pb.OUTCOME_FAILED if entry.skill.effect == EFFECT_READ else pb.OUTCOME_UNKNOWN
    return pb.ExecuteResponse(outcome=outcome, failure=failure)


async def _journaled(operation: Callable[..., Answer], *arguments: object) -> Answer:
    try:
        return await asyncio.to_thread(operation, *arguments)
    except DBAPIError as error:
        raise RefusedError(
            Cause.UNAVAILABLE, f"the journal cannot be written: {error.orig}"
        ) from error


def _origin(error: BaseException) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{frame.filename}:{frame.lineno}"
