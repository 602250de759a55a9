"""A caller's approvals and jobs, as the executor tells of them."""

from dataclasses import dataclass

from skillyard.errors import NotFoundError
from skillyard.replies.outcomes import OPEN
from skillyard.steps.turn import Turn
from skillyard_protos.v1 import approval_pb2, job_pb2
from skillyard_protos.v1.approval_pb2 import APPROVAL_STATE_WAITING, Approval
from skillyard_protos.v1.executor_pb2 import Step
from skillyard_protos.v1.job_pb2 import Job
from skillyard_protos.v1.skill_pb2 import EFFECT_READ, Skill

MAX_CALLS = 1000  # One page of the executor's.
_MAX_OWN = 100


@dataclass(frozen=True)
class Call:
    record: Approval | Job
    skill: Skill

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def step(self) -> Step:
        return self.record.call

    @property
    def approval(self) -> Approval | None:
        return self.record if isinstance(self.record, Approval) else None

    @property
    def is_own(self) -> bool:
        return not self.approval or self.approval.own

    @property
    def waits(self) -> bool:
        return bool(self.approval and self.approval.state == APPROVAL_STATE_WAITING)

    @property
    def is_open(self) -> bool:
        return self.waits or self.step.response.outcome in OPEN

    @property
    def is_writing(self) -> bool:
        """Whether a stop may leave it half done."""
        return self.is_open and not self.waits and self.skill.effect != EFFECT_READ

    @property
    def created(self) -> float:
        return self.record.create_time.ToMilliseconds() / 1000


def call_of(turn: Turn, record: Approval | Job) -> Call:
    """An approver's catalogue may lack the skill, so an approval brings its own."""
    brought = isinstance(record, Approval) and record.HasField("skill") and record.skill
    return Call(record, brought or turn.catalog.described(record.call.skill))


async def fetched(turn: Turn, id: str) -> Call | None:
    """With its result. None if this caller has no such call."""
    caller, left = turn.request.caller, turn.deadline.left()
    try:
        if id.startswith("J"):
            job = await turn.backend.get_job(job_pb2.GetJobRequest(id=id, caller=caller), left)
            return call_of(turn, job.job)
        request = approval_pb2.GetApprovalRequest(id=id, caller=caller, roles=turn.request.roles)
        return call_of(turn, (await turn.backend.get_approval(request, left)).approval)
    except NotFoundError:
        return None


async def approvals(turn: Turn, *, own: bool = False, ended: bool = False) -> list[Call]:
    request = approval_pb2.ListApprovalsRequest(
        caller=turn.request.caller,
        roles=turn.request.roles,
        own=own,
        ended=ended,
        page_size=_MAX_OWN if ended else MAX_CALLS,
    )
    page = await turn.backend.list_approvals(request, turn.deadline.left())
    return [call_of(turn, each) for each in page.approvals if each.own or not own]


async def inbox(turn: Turn) -> list[Call]:
    """Those that this caller may approve now."""
    return [call for call in await approvals(turn) if call.approval and call.approval.may_approve]


async def own_calls(turn: Turn, *, only_approvals: bool) -> list[Call]:
    """The latest, newest first. An approved job is there once."""
    catalog, calls = turn.catalog, list[Call]()
    if not only_approvals and any(skill.job for skill in catalog.skills.values()):
        request = job_pb2.ListJobsRequest(caller=turn.request.caller, page_size=_MAX_OWN)
        page = await turn.backend.list_jobs(request, turn.deadline.left())
        calls += (call_of(turn, job) for job in page.jobs)
    if any(map(catalog.needs_approval, catalog.skills.values())):
        jobs, asked = {call.id for call in calls}, await approvals(turn, own=True, ended=True)
        calls += (call for call in asked if call.step.response.job_id not in jobs)
    return sorted(calls, key=lambda call: -call.created)
