"""Checks a call, runs it at most once for each command, and says honestly how it ended."""

import asyncio
import math
import time
from collections.abc import Callable, Collection, Coroutine, Mapping
from dataclasses import replace
from datetime import datetime, tzinfo
from functools import partial
from pathlib import Path
from typing import Any

from skillyard_protos.limits import MAX_NAME_LENGTH
from skillyard_protos.status import Cause
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.approval_pb2 import Approval
from skillyard_protos.v1.job_pb2 import Job
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.access.rules import AccessContext
from skillyard_skills.access.tokens import Identity, Keyring
from skillyard_skills.bindings.handler import Call
from skillyard_skills.bindings.outcomes import not_started
from skillyard_skills.executor.approvals import Approvals
from skillyard_skills.executor.approvers import approval_rules, approver_roles
from skillyard_skills.executor.at_most_once import Answer, AtMostOnce, journaled, lost
from skillyard_skills.executor.attachments import Attached
from skillyard_skills.executor.audit import Audited
from skillyard_skills.executor.breaker import Breaker
from skillyard_skills.executor.calls import CheckedCall, Origin, Run
from skillyard_skills.executor.control import CONFIRMATION_SECONDS
from skillyard_skills.executor.entities import named
from skillyard_skills.executor.files import WithFiles
from skillyard_skills.executor.flows import Flows
from skillyard_skills.executor.held import Held
from skillyard_skills.executor.jobs import Jobs
from skillyard_skills.executor.policies import PolicyRunner, Runners
from skillyard_skills.executor.present import UnlessMoved, expecting
from skillyard_skills.executor.releases import LoadedReleases
from skillyard_skills.executor.shadow import TOKEN_PREFIX
from skillyard_skills.executor.tracing import CallTrace, Report
from skillyard_skills.executor.workers import Workers
from skillyard_skills.journal.audit import Audit
from skillyard_skills.journal.commands import Commands, Withdrawal
from skillyard_skills.journal.deferred import Deferred
from skillyard_skills.journal.files import Files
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
        self._pack_dir = data_dir / "packs" / pack.name
        private_folder(self._pack_dir, data_dir)
        self._journal = journal = open_journal(data_dir / JOURNAL_FILE, database, journal_key)
        self._commands = Commands(journal, clock)
        self._requests = Requests(journal, clock)
        kept = Files(journal, pack.name, clock)

        # From the binding outwards. Each step and fallback passes through the first three.
        self._runners = Runners(
            lambda: PolicyRunner(Workers(self._context_for, self._check_again), Breaker(clock))
        )
        self.files = WithFiles(kept, self._runners.run)
        audited = Audited(Audit(journal, pack.name, clock), self.files.run)
        self._whole = Attached(kept, UnlessMoved(Flows(audited.run).run).run)
        jobs = Deferred(journal, pack.name, Job, clock)
        self.jobs = Jobs(jobs, partial(self._traced, self._whole.run), clock)
        approvals = Deferred(journal, pack.name, Approval, clock)
        approved = partial(self._traced, self._begin)
        self.approvals = Approvals(approvals, self.jobs, self._recheck, approved, clock)
        self._once = AtMostOnce(self._commands, self._admit)

        self._confirmation_seconds = confirmation_seconds
        self._clock = clock
        self._environment = environment
        self._time_zone = time_zone
        self._shadow = shadow
        self._running: set[asyncio.Task[Any]] = set()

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
        authorization: str = "",
    ) -> pb.PrepareResponse:
        origin = self._origin(skill, release, self.keyring.identity(authorization, caller, roles))
        call = expecting(origin.check(skill, arguments), present)
        await self.files.described(call)
        seconds, prefix = self._confirmation_seconds, TOKEN_PREFIX if self._shadow else ""
        token, expires = await journaled(
            lambda: self._commands.issue(
                origin.caller, call.identity, call.flow, command_id, seconds, prefix
            )
        )
        response = pb.PrepareResponse(
            confirmation_token=token,
            names=named(origin.pack, skill, call.arguments),
            approver_roles=approver_roles(call),
        )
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
        language: str = "",
        authorization: str = "",
    ) -> pb.ExecuteResponse:
        """`timeout` is the seconds for which the caller will wait. Nothing starts after them."""
        origin = replace(
            self._origin(skill, release, self.keyring.identity(authorization, caller, roles)),
            deadline=_deadline(timeout),
            trace_id=trace_id,
            shadow=self._shadow or shadow or token.startswith(TOKEN_PREFIX),
            language=language,
        )

        async def run() -> pb.ExecuteResponse:
            with CallTrace(self.report, origin) as trace:
                call = expecting(origin.check(skill, arguments), present)
                if not token and call.needs_confirmation:
                    message = f"{skill} needs a confirmation token from Prepare"
                    raise RefusedError(Cause.CONFIRMATION_REQUIRED, message)
                trace.begin(call, arguments, command_id)
                answer = await self._once.run(call, arguments, token, command_id)
                if answer.replayed:
                    await self._bring_up_to_date(answer, origin.deadline)
                trace.ended(answer)
            return _with_names(call, answer)

        return await self._shielded(run())

    async def approve(
        self, id: str, approver: Identity, reason: str = "", timeout: float | None = None
    ) -> Approval:
        left = math.inf if timeout is None else timeout
        return await self._shielded(self.approvals.approve(id, approver, reason, left))

    async def revoke(self, what: Withdrawal, timeout: float | None = None) -> pb.RevokeResponse:
        deadline = _deadline(timeout)
        response = await self._once.withdraw(what, timeout)
        for step in response.started.values():
            await self._bring_up_to_date(step.response, deadline)
        return response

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
        states = {skill: self._runners.by_skill[skill].breaker.state for skill in skills}
        return pb.GetBreakersResponse(states=states)

    async def close(self) -> None:
        await asyncio.gather(*self._running, return_exceptions=True)
        await self.jobs.close()
        for skill in self._runners.by_skill.values():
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
        who = origin.identity
        call = Call(who.name, self._now(), self._pack_dir, origin.trace_id, origin.pack.tables)
        call = replace(
            call, roles=who.roles, attributes=who.attributes, credentials=who.credentials
        )
        return replace(call, progress=origin.job.report) if origin.job else call

    def _origin(self, skill: str, release: str, identity: Identity) -> Origin:
        if len(identity.name) > MAX_NAME_LENGTH:
            message = f"caller has {len(identity.name)} characters; the limit is {MAX_NAME_LENGTH}"
            raise RefusedError(Cause.INVALID_REQUEST, message)
        access = AccessContext(identity.roles, self._environment, self._now().time())
        loaded = self.releases.named(release)
        return Origin(*loaded, identity, access, skill, release, shadow=self._shadow)

    async def _shielded(self, work: Coroutine[Any, Any, Answer]) -> Answer:
        """A caller who hangs up must not keep a started call from the journal or the traces."""
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return await asyncio.shield(task)

    async def _admit(self, call: CheckedCall) -> pb.ExecuteResponse:
        if call.held_back or not approval_rules(call):
            return await self._begin(call)
        if self._keyless and call.origin.identity.credentials:
            cause = (
                "a waiting call keeps its asker's credentials, which needs SKILLYARD_JOURNAL_KEY"
            )
            return not_started(pb.FAULT_UNSPECIFIED, cause)
        try:
            described = await self.files.described(call)
        except RefusedError as error:
            return not_started(pb.FAULT_REPORTED, str(error))
        return await self.approvals.hold(call, described)

    async def _begin(self, call: CheckedCall) -> pb.ExecuteResponse:
        as_a_job = call.entry.skill.job and not call.held_back
        return await (self.jobs.start(call) if as_a_job else self._whole.run(call))

    async def _traced(self, run: Run, call: CheckedCall) -> pb.ExecuteResponse:
        """A call that runs after its request was answered has a trace of its own."""
        with CallTrace(self.report, call.origin) as trace:
            trace.begin(call, call.arguments, "")
            answer = await run(call)
            answer.approval_id = call.origin.approval.id
            answer.job_id = call.origin.job.id if call.origin.job else answer.job_id
            trace.ended(answer)
        return _with_names(call, answer)

    def _recheck(self, held: Held) -> CheckedCall:
        self.keyring.check_still_valid(held.asker)
        origin = self._origin(held.skill, held.release, held.asker)
        origin = replace(origin, trace_id=held.trace_id, language=held.language)
        return expecting(origin.check(held.skill, held.arguments), held.present)

    def _check_again(self, call: CheckedCall) -> None:
        """A job, or a step of one, may start long after it was admitted. Raises RefusedError."""
        origin = call.origin
        self.keyring.check_still_valid(origin.identity)
        now = self._origin(origin.called, origin.release_id, origin.identity)
        now = replace(origin, in_force=now.in_force, access=now.access)
        now.check_access(call.entry)
        now.check_access(origin.pack.entries[origin.called])

    async def _bring_up_to_date(self, first: pb.ExecuteResponse, deadline: float) -> None:
        """The journal's first answer, with what has come of its approval or its job since."""
        try:
            if first.outcome == pb.OUTCOME_NEEDS_APPROVAL:
                now = await self.approvals.outcome(first.approval_id, deadline - time.monotonic())
            elif first.outcome == pb.OUTCOME_RUNNING:
                now = (await self.jobs.get(first.job_id, None)).call.response
            else:
                return
        except RefusedError:
            now = lost(f"what came of {first.approval_id or first.job_id} cannot be read")
        now.replayed = first.replayed
        first.CopyFrom(now)


def _deadline(timeout: float | None) -> float:
    return math.inf if timeout is None else time.monotonic() + timeout


def _with_names(call: CheckedCall, answer: pb.ExecuteResponse) -> pb.ExecuteResponse:
    names = named(call.origin.pack, call.entry.skill.id, call.arguments, answer)
    del answer.names[:]
    answer.names.extend(names)
    return answer
