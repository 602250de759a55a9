"""Checks a call, runs it at most once for each confirmation, and says honestly how it ended."""

import asyncio
import logging
import math
import time
import weakref
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy.exc import DBAPIError

from skillyard_protos.status import Cause
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_skills.access import Situation
from skillyard_skills.executor.breaker import Breaker
from skillyard_skills.executor.calls import CheckedCall, Origin
from skillyard_skills.executor.editions import Editions
from skillyard_skills.executor.flows import Flows
from skillyard_skills.executor.journal import Journal
from skillyard_skills.executor.orders import Orders
from skillyard_skills.executor.policies import Guarded
from skillyard_skills.executor.workers import Workers
from skillyard_skills.handler import Call
from skillyard_skills.pack import Pack
from skillyard_skills.refusal import RefusedError
from skillyard_skills.tokens import Keyring

log = logging.getLogger("skillyard.executor")
Answer = TypeVar("Answer")

CONFIRMATION_SECONDS = 300.0


class Executor:
    def __init__(
        self,
        pack: Pack,
        data_dir: Path,
        confirmation_seconds: float = CONFIRMATION_SECONDS,
        clock: Callable[[], float] = time.time,
        environment: str = "",
        time_zone: tzinfo | None = None,
        database: str | None = None,
    ) -> None:
        self.editions = Editions(pack)
        self.keyring = Keyring()
        # By skill and not by release, so that an open breaker or an overdue write outlasts a swap.
        self._atomic = defaultdict[str, Guarded](
            lambda: Guarded(Workers(self._context_for), Breaker(clock))
        )
        self._run = Flows(self._atomic).run
        self._pack_dir = data_dir / "packs" / pack.name
        self._pack_dir.mkdir(parents=True, exist_ok=True)
        self._journal = Journal(data_dir / "journal.db", clock, database)
        self._confirmation_seconds = confirmation_seconds
        self._clock = clock
        self._environment = environment
        self._time_zone = time_zone
        self._running: set[asyncio.Task[pb.ExecuteResponse]] = set()
        self._token_locks = weakref.WeakValueDictionary[str, asyncio.Lock]()

    @property
    def pack(self) -> Pack:
        return self.editions.stable.pack

    def obey(self, orders: Orders) -> None:
        """Raises PackError if a release cannot be loaded. Tokens are taken up even then."""
        self.keyring = orders.keyring
        self.editions.obey(orders)

    async def prepare(
        self,
        skill: str,
        arguments: Mapping[str, Any],
        caller: str,
        roles: Collection[str] = (),
        release: str = "",
    ) -> pb.PrepareResponse:
        call = self._origin(release, caller, roles).check(skill, arguments)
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
        timeout: float | None = None,
        release: str = "",
        trace_id: str = "",
    ) -> pb.ExecuteResponse:
        """`timeout` is the seconds for which the caller will wait. Nothing starts after them."""
        call = self._origin(release, caller, roles, timeout, trace_id).check(skill, arguments)
        if not token and call.needs_confirmation:
            raise RefusedError(
                Cause.CONFIRMATION_REQUIRED, f"{skill} needs a confirmation token from Prepare"
            )
        # A caller who hangs up must not stop a started call from reaching the journal.
        task = asyncio.create_task(self._run_once(call, token) if token else self._run(call))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return await asyncio.shield(task)

    async def revoke(self, token: str) -> pb.RevokeResponse:
        return pb.RevokeResponse(spent=await _journaled(self._journal.revoke, token))

    def breakers(self, roles: Collection[str] | None = None) -> pb.GetBreakersResponse:
        """With `roles`, only those of the skills that they open."""
        situation, skills = Situation(roles or (), self._environment, None), set[str]()
        for edition in self.editions.in_force:
            skills |= edition.handlers.keys() - (
                () if roles is None else situation.barred(edition.pack)
            )
        states = {skill: self._atomic[skill].breaker.state for skill in skills}
        return pb.GetBreakersResponse(states=states)

    async def close(self) -> None:
        await asyncio.gather(*self._running, return_exceptions=True)
        for skill in self._atomic.values():
            skill.workers.close()
        self._journal.close()

    def _now(self) -> datetime:
        return datetime.fromtimestamp(self._clock()).astimezone(self._time_zone)

    def _context_for(self, origin: Origin) -> Call:
        return Call(origin.caller, self._now(), self._pack_dir, origin.trace_id)

    def _origin(
        self,
        release: str,
        caller: str,
        roles: Collection[str],
        timeout: float | None = None,
        trace_id: str = "",
    ) -> Origin:
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        situation = Situation(roles, self._environment, self._now().time())
        return Origin(*self.editions.named(release), caller, situation, deadline, trace_id)

    async def _run_once(self, call: CheckedCall, token: str) -> pb.ExecuteResponse:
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


async def _journaled(operation: Callable[..., Answer], *arguments: object) -> Answer:
    try:
        return await asyncio.to_thread(operation, *arguments)
    except DBAPIError as error:
        raise RefusedError(
            Cause.UNAVAILABLE, f"the journal cannot be written: {error.orig}"
        ) from error
