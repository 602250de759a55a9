"""Holds a call until a second person decides, and then runs it once, as its asker."""

import asyncio
import contextlib
import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

from skillyard_protos.status import Cause
from skillyard_protos.v1 import approval_pb2 as pb
from skillyard_protos.v1 import executor_pb2
from skillyard_protos.v1.executor_pb2 import OUTCOME_FAILED, OUTCOME_UNKNOWN, ExecuteResponse
from skillyard_protos.values import entity_ids, enum_name, from_struct
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.access.tokens import Identity
from skillyard_skills.bindings.outcomes import not_started
from skillyard_skills.executor.approvers import approval_rules, approver_roles, is_the_asker
from skillyard_skills.executor.at_most_once import journaled, lost, settled
from skillyard_skills.executor.calls import CheckedCall, Run
from skillyard_skills.executor.entities import named
from skillyard_skills.executor.held import Held
from skillyard_skills.executor.jobs import BEAT_SECONDS, LEASE_SECONDS, Jobs, without_result
from skillyard_skills.executor.redaction import (
    hidden_arguments,
    safe_failure,
    shown_call,
    touches_secrets,
)
from skillyard_skills.journal.commands import INTERRUPTED
from skillyard_skills.journal.deferred import Deferred, Row

log = logging.getLogger("skillyard.executor")

MAX_WAITING = 100
"""For one caller."""
_MAX_REASON = 500
_OWNER = "(owner)"
_FAULTS = {
    pb.APPROVAL_STATE_REFUSED: executor_pb2.FAULT_REFUSED,
    pb.APPROVAL_STATE_WITHDRAWN: executor_pb2.FAULT_CANCELLED,
    pb.APPROVAL_STATE_EXPIRED: executor_pb2.FAULT_EXPIRED,
}

Recheck = Callable[[Held], CheckedCall]
"""Checks a held call again, as its asker and the pack are now. Raises RefusedError."""


class Approvals:
    def __init__(
        self,
        rows: Deferred[pb.Approval],
        jobs: Jobs,
        recheck: Recheck,
        run: Run,
        clock: Callable[[], float],
    ) -> None:
        self._rows, self._jobs, self._clock = rows, jobs, clock
        self._recheck, self._run = recheck, run

    async def hold(self, call: CheckedCall, described: CheckedCall) -> ExecuteResponse:
        """`described` is the call as its approver is to see it."""
        origin, skill, now = call.origin, call.entry.skill, self._clock()
        approval = pb.Approval(
            state=pb.APPROVAL_STATE_WAITING,
            caller=origin.caller,
            call=shown_call(described),
            roles=approver_roles(call),
            hidden=sorted(hidden_arguments(call) & call.arguments.keys()),
            skill=skill,
            sensitive=touches_secrets(origin),
        )
        approval.skill.card.Clear()
        approval.skill.card.name = skill.card.name
        approval.call.response.names.extend(
            named(origin.pack, skill.id, from_struct(approval.call.arguments))
        )
        due = now + min(rule.seconds for rule in approval_rules(call))
        approval.create_time.FromMilliseconds(int(now * 1000))
        approval.expire_time.FromMilliseconds(int(due * 1000))
        row, role = Row(approval, due, private=Held.of(call).as_json()), approval.roles[0]
        try:
            if not await journaled(lambda: self._rows.add(row, origin.identity, MAX_WAITING, role)):
                cause = "too many of this caller's calls wait for approval already"
                return not_started(executor_pb2.FAULT_UNSPECIFIED, cause)
        except RefusedError as error:  # A commit whose answer was lost may have been stored.
            return lost(f"it may or may not wait for approval: {error}")
        return self._as_it_stands(row).call.response

    async def outcome(self, id: str, left: float = 0.0) -> ExecuteResponse:
        """For its asker, who has `left` seconds to wait while it runs. Raises RefusedError."""
        row, _ = await settled(lambda: self._with_seconds_running(id), left)
        return (await self._with_job(self._as_it_stands(row or await self._row(id)))).call.response

    async def get(self, id: str, viewer: Identity) -> pb.Approval:
        row = await self._row(id, viewer)
        await self._with_job(self._as_it_stands(row))
        return _told(row, viewer)

    async def listed(
        self, request: pb.ListApprovalsRequest, viewer: Identity
    ) -> pb.ListApprovalsResponse:
        def brief(row: Row[pb.Approval]) -> pb.Approval:
            without_result(self._as_it_stands(row).call.response)
            return _told(row, viewer)

        caller = viewer.name if viewer.name or request.own else None
        roles = () if request.own else tuple(viewer.roles)
        page, token = await journaled(
            lambda: self._rows.listed(request, brief, caller, roles, only_open=not request.ended)
        )
        seen = [await self._with_job(each) for each in page if _may_see(viewer, each)]
        for each in seen:
            _keep_from_others(each)
            without_result(each.call.response)
        return pb.ListApprovalsResponse(approvals=seen, next_page_token=token)

    async def approve(self, id: str, approver: Identity, reason: str, left: float) -> pb.Approval:
        """`left` is the seconds for which a repeat may wait. Raises RefusedError."""
        calls: list[CheckedCall] = []

        def spend(row: Row[pb.Approval]) -> None:
            if row.record.state == pb.APPROVAL_STATE_APPROVED:
                _check_roles(approver, row.record.roles)
                return
            held = self._waiting(row)
            calls.append(self._checked_for(approver, row.record, held))
            self._decide(row, pb.APPROVAL_STATE_APPROVED, approver, reason)
            row.record.call.response.MergeFrom(INTERRUPTED)  # A crash from here on is honest.
            row.due = self._clock() + LEASE_SECONDS

        id = (await self._row(id, approver)).record.id
        row = await journaled(lambda: self._rows.change(id, spend))
        if not (calls and row):
            await settled(lambda: self._with_seconds_running(id), left)
            (approval := await self.get(id, approver)).call.response.replayed = True
            return approval
        origin = replace(calls[0].origin, approval=row.record)
        answer = await self._attended(id, replace(calls[0], origin=origin))

        def record(row: Row[pb.Approval]) -> None:
            row.record.call.response.CopyFrom(answer)
            row.due = self._clock()

        try:
            await journaled(lambda: self._rows.change(id, record))
        except RefusedError as error:  # The call has run, and its approver must hear so.
            log.error("the outcome of %s was not recorded: %s", id, error)
        record(row)
        self._as_it_stands(row)
        return _told(row, approver)

    async def refuse(self, id: str, refuser: Identity, reason: str) -> pb.Approval:
        def end(row: Row[pb.Approval]) -> None:
            approval = row.record
            own = approval.caller == refuser.name
            if not own:
                _check_roles(refuser, approval.roles)
            if approval.state not in (pb.APPROVAL_STATE_REFUSED, pb.APPROVAL_STATE_WITHDRAWN):
                self._waiting(row)
                state = pb.APPROVAL_STATE_WITHDRAWN if own else pb.APPROVAL_STATE_REFUSED
                self._decide(row, state, refuser, reason)

        id = (await self._row(id, refuser)).record.id
        row = await journaled(lambda: self._rows.change(id, end)) or await self._row(id)
        self._as_it_stands(row)
        return _told(row, refuser)

    async def _attended(self, id: str, call: CheckedCall) -> ExecuteResponse:
        """Renews the row as a job does, so that a call whose executor has died is not "running"."""

        def renew(row: Row[pb.Approval]) -> None:
            row.due = self._clock() + LEASE_SECONDS

        work = asyncio.ensure_future(self._run(call))
        while not (await asyncio.wait([work], timeout=BEAT_SECONDS))[0]:
            with contextlib.suppress(RefusedError):
                await journaled(lambda: self._rows.change(id, renew))
        return work.result()

    async def _row(self, id: str, viewer: Identity | None = None) -> Row[pb.Approval]:
        row = await journaled(lambda: self._rows.get(id))
        if not row or (viewer and not _may_see(viewer, row.record)):
            message = f"there is no approval {id[:40]!r} that you asked for or may decide"
            raise RefusedError(Cause.NOT_FOUND, message)
        return row

    def _waiting(self, row: Row[pb.Approval]) -> Held:
        approval = row.record
        if row.open and row.private and row.due > self._clock():
            return Held.from_json(row.private)
        state = enum_name(pb.ApprovalState, approval.state)
        ended = "has expired" if row.open else f"was {state} by {approval.approver}"
        raise RefusedError(Cause.CONFLICT, f"{approval.id} {ended}; nothing ran now")

    def _checked_for(self, approver: Identity, approval: pb.Approval, held: Held) -> CheckedCall:
        if is_the_asker(approver, held.asker):
            message = "nobody approves a call of their own, or of their own token; nothing ran"
            raise RefusedError(Cause.NOT_ALLOWED, message)
        _check_roles(approver, approval.roles)
        call = self._recheck(held)
        if not held.is_same(call):
            message = f"the skill has changed since {approval.id} was asked for; nothing ran"
            raise RefusedError(Cause.CONFLICT, message)
        if call.held_back:
            raise RefusedError(Cause.SHADOWED, "nothing is written in shadow mode; it still waits")
        approval.roles[:] = sorted({*approval.roles, *approver_roles(call)})
        _check_roles(approver, approval.roles)
        return call

    def _decide(
        self, row: Row[pb.Approval], state: pb.ApprovalState.ValueType, who: Identity, reason: str
    ) -> None:
        if len(reason) > _MAX_REASON:
            message = f"the reason has more than {_MAX_REASON} characters; nothing ran"
            raise RefusedError(Cause.INVALID_REQUEST, message)
        approval, row.open, row.private, row.due = row.record, False, None, self._clock()
        approval.state, approval.approver, approval.reason = state, who.name or _OWNER, reason
        approval.decide_time.FromMilliseconds(int(row.due * 1000))

    def _with_seconds_running(self, id: str) -> tuple[Row[pb.Approval] | None, float]:
        row = self._rows.get(id)
        return row, max(row.due - self._clock(), 0.0) if row and not row.open else 0.0

    def _as_it_stands(self, row: Row[pb.Approval]) -> pb.Approval:
        approval, answer, due = row.record, row.record.call.response, row.due > self._clock()
        if row.open and not due:
            approval.state = pb.APPROVAL_STATE_EXPIRED
        if approval.state == pb.APPROVAL_STATE_WAITING:
            answer.outcome = executor_pb2.OUTCOME_NEEDS_APPROVAL
            answer.approver_roles[:] = approval.roles
        elif fault := _FAULTS.get(approval.state):
            answer.outcome, answer.fault, answer.failure = OUTCOME_FAILED, fault, approval.reason
        else:
            answer.running = due and answer.outcome == OUTCOME_UNKNOWN
        answer.approval_id = approval.id
        return approval

    async def _with_job(self, approval: pb.Approval) -> pb.Approval:
        answer = approval.call.response
        if answer.outcome == executor_pb2.OUTCOME_RUNNING:
            names = [*answer.names]
            answer.CopyFrom((await self._jobs.get(answer.job_id, None)).call.response)
            answer.names.extend(name for name in names if name not in answer.names)
        return approval


def _may_see(viewer: Identity, approval: pb.Approval) -> bool:
    return viewer.name in ("", approval.caller) or set(approval.roles) <= set(viewer.roles)


def _check_roles(approver: Identity, roles: Sequence[str]) -> None:
    if lacking := [role for role in roles if role not in approver.roles]:
        message = f"deciding this needs the role {' and '.join(lacking)}; nothing ran"
        raise RefusedError(Cause.NOT_ALLOWED, message)


def _told(row: Row[pb.Approval], viewer: Identity) -> pb.Approval:
    approval = row.record
    approval.own = approval.caller == viewer.name
    if approval.state == pb.APPROVAL_STATE_WAITING and row.private:
        own = is_the_asker(viewer, Held.from_json(row.private).asker)
        approval.may_approve = not own and set(approval.roles) <= set(viewer.roles)
    _keep_from_others(approval)
    return approval


def _keep_from_others(approval: pb.Approval) -> None:
    """The result is the asker's: an approver may have no right to the skill or its data."""
    answer = approval.call.response
    if approval.own or approval.state != pb.APPROVAL_STATE_APPROVED:
        return
    without_result(answer)
    inputs, arguments = approval.skill.inputs, from_struct(approval.call.arguments)
    said = {(entity, id) for _, entity, id in entity_ids(inputs, arguments)}
    names = [name for name in answer.names if (name.entity, name.id) in said]
    del answer.names[:]
    answer.names.extend(names)
    if approval.sensitive:
        answer.failure = safe_failure(approval.skill, answer)
