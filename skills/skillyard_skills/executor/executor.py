"""Checks a call, runs it at most once for each command, and says honestly how it ended."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Any

from skillyard_protos.limits import MAX_NAME_LENGTH
from skillyard_protos.status import Cause
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.access.rules import AccessContext
from skillyard_skills.access.tokens import Keyring
from skillyard_skills.bindings.handler import Call
from skillyard_skills.executor.at_most_once import AtMostOnce, journaled
from skillyard_skills.executor.breaker import Breaker
from skillyard_skills.executor.calls import Origin
from skillyard_skills.executor.control import CONFIRMATION_SECONDS
from skillyard_skills.executor.entities import named
from skillyard_skills.executor.flows import Flows
from skillyard_skills.executor.policies import PolicyRunner
from skillyard_skills.executor.present import UnlessMoved, expecting
from skillyard_skills.executor.releases import LoadedReleases
from skillyard_skills.executor.shadow import TOKEN_PREFIX
from skillyard_skills.executor.tracing import CallTrace, Report
from skillyard_skills.executor.workers import Workers
from skillyard_skills.journal.commands import Commands, Withdrawal
from skillyard_skills.journal.opening import JOURNAL_FILE, open_journal
from skillyard_skills.journal.requests import Requests
from skillyard_skills.pack import Pack, PackError
from skillyard_skills.storage.private_files import private_folder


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
        journal_key: str = "",
        shadow: bool = False,
    ) -> None:
        self._keyless = bool(database) and not journal_key
        self.releases = LoadedReleases(pack, self._check_its_secrets_can_be_kept)
        self.keyring = Keyring()
        self.report: Report | None = None
        """Takes the trace of each call."""
        # By skill and not by release, so that an open breaker or an overdue write outlasts a swap.
        self._atomic = defaultdict[str, PolicyRunner](
            lambda: PolicyRunner(Workers(self._context_for), Breaker(clock))
        )
        self._pack_dir = data_dir / "packs" / pack.name
        private_folder(self._pack_dir, data_dir)
        self._journal = open_journal(data_dir / JOURNAL_FILE, database, journal_key)
        self._commands = Commands(self._journal, clock)
        self._requests = Requests(self._journal, clock)
        self._once = AtMostOnce(self._commands, UnlessMoved(Flows(self._atomic).run).run)
        self._confirmation_seconds = confirmation_seconds
        self._clock = clock
        self._environment = environment
        self._time_zone = time_zone
        self._shadow = shadow
        self._running: set[asyncio.Task[pb.ExecuteResponse]] = set()

    @property
    def pack(self) -> Pack:
        return self.releases.stable.pack

    async def prepare(
        self,
        skill: str,
        arguments: Mapping[str, Any],
        caller: str,
        roles: Collection[str] = (),
        release: str = "",
        command_id: str = "",
        present: Mapping[str, float] | None = None,
    ) -> pb.PrepareResponse:
        call = expecting(self._origin(release, caller, roles).check(skill, arguments), present)
        prefix = TOKEN_PREFIX if self._shadow else ""
        token, expires = await journaled(
            lambda: self._commands.issue(
                caller, call.identity, call.flow, command_id, self._confirmation_seconds, prefix
            )
        )
        names = named(call.origin.pack, skill, call.arguments)
        response = pb.PrepareResponse(confirmation_token=token, names=names)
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
        command_id: str = "",
        present: Mapping[str, float] | None = None,
        shadow: bool = False,
    ) -> pb.ExecuteResponse:
        """`timeout` is the seconds for which the caller will wait. Nothing starts after them."""
        shadow = shadow or token.startswith(TOKEN_PREFIX)
        origin = self._origin(release, caller, roles, timeout, trace_id, shadow)

        async def run() -> pb.ExecuteResponse:
            with CallTrace(self.report, origin, release, skill) as trace:
                call = expecting(origin.check(skill, arguments), present)
                if not token and call.needs_confirmation:
                    message = f"{skill} needs a confirmation token from Prepare"
                    raise RefusedError(Cause.CONFIRMATION_REQUIRED, message)
                trace.begin(call, arguments, command_id)
                answer = trace.ended(await self._once.run(call, arguments, token, command_id))
            answer.names.extend(named(origin.pack, skill, call.arguments, answer))
            return answer

        # A caller who hangs up must not keep a started call from the journal or the traces.
        task = asyncio.create_task(run())
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return await asyncio.shield(task)

    async def revoke(self, what: Withdrawal, timeout: float | None = None) -> pb.RevokeResponse:
        return await self._once.withdraw(what, timeout)

    async def remember(
        self, caller: str, request_id: str, request: bytes, answer: bytes
    ) -> pb.RememberResponse:
        return await journaled(lambda: self._requests.remember(caller, request_id, request, answer))

    def barred(self, pack: Pack, roles: Collection[str]) -> set[str]:
        """At any hour."""
        return pack.barred(AccessContext(roles, self._environment, None))

    def breakers(self, roles: Collection[str] | None = None) -> pb.GetBreakersResponse:
        """With `roles`, only those of the skills that they open."""
        skills = set[str]()
        for release in self.releases.in_force:
            barred = () if roles is None else self.barred(release.pack, roles)
            skills |= release.handlers.keys() - barred
        states = {skill: self._atomic[skill].breaker.state for skill in skills}
        return pb.GetBreakersResponse(states=states)

    async def close(self) -> None:
        await asyncio.gather(*self._running, return_exceptions=True)
        for skill in self._atomic.values():
            skill.workers.close()
        self._journal.store.close()

    def _check_its_secrets_can_be_kept(self, pack: Pack) -> None:
        """Without a key, a row opens to whoever guesses its request_id."""
        if self._keyless and pack.sensitive:
            raise PackError(
                pack.path,
                f"{min(pack.sensitive)} has a sensitive field, so a journal in PostgreSQL needs a "
                "key. Give all servers one SKILLYARD_JOURNAL_KEY, from `openssl rand -hex 32`",
            )

    def _now(self) -> datetime:
        return datetime.fromtimestamp(self._clock()).astimezone(self._time_zone)

    def _context_for(self, origin: Origin) -> Call:
        return Call(origin.caller, self._now(), self._pack_dir, origin.trace_id, origin.pack.tables)

    def _origin(
        self,
        release: str,
        caller: str,
        roles: Collection[str],
        timeout: float | None = None,
        trace_id: str = "",
        shadow: bool = False,
    ) -> Origin:
        if len(caller) > MAX_NAME_LENGTH:
            message = f"caller has {len(caller)} characters; the limit is {MAX_NAME_LENGTH}"
            raise RefusedError(Cause.INVALID_REQUEST, message)
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        access = AccessContext(roles, self._environment, self._now().time())
        shadow = shadow or self._shadow
        return Origin(*self.releases.named(release), caller, access, deadline, trace_id, shadow)
