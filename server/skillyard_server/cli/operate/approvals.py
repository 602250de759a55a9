"""`skillyard approvals`"""

from typing import Annotated

import typer
from typer import Argument, Option

from skillyard.replies.names import in_language
from skillyard.replies.wording import Wording
from skillyard.text.language import language_of
from skillyard_protos.v1 import approval_pb2 as pb
from skillyard_protos.v1.executor_pb2 import OUTCOME_DONE, OUTCOME_RUNNING, Step
from skillyard_protos.values import enum_name, from_struct
from skillyard_server.cli.flags import Caller, Limit, Roles
from skillyard_server.cli.operate.operator import Operator, operation
from skillyard_server.cli.outcomes import ended, exit_status, how_it_ended, offer_files
from skillyard_server.cli.output import inert, table, when
from skillyard_server.evaluation.text import one_line
from skillyard_server.results.calls import told

approvals = typer.Typer(
    name="approvals", help="Decide calls that wait for a second person.", no_args_is_help=True
)

Id = Annotated[str, Argument(metavar="ID", help="The approval's id.")]
Reason = Annotated[str, Option(help="Why, for the asker and the record.")]


@approvals.command("list")
@operation
async def listing(
    operator: Operator,
    every: Annotated[bool, Option("--all", help="Also those that no longer wait.")] = False,
    caller: Caller = "",
    role: Roles = None,
    limit: Limit = 100,
) -> None:
    """List the calls that you asked for or may decide, newest first."""
    await operator.reach_executor()
    request = pb.ListApprovalsRequest(caller=caller, roles=role, ended=every)
    found = await operator.listed(request, limit)
    rows = ((a.id, when(a.create_time), a.caller, _standing(a), _call(a)) for a in found)
    heads = ["Approval", "Asked", "Caller", "State", "Call"]
    operator.show_list(found, table(heads, rows, "There are none." if every else "Nothing waits."))


@approvals.command()
@operation
async def show(operator: Operator, approval: Id, caller: Caller = "", role: Roles = None) -> int:
    """Say what came of a call. Exits with 3 until it has ended, and 1 if it did not get done."""
    await operator.reach_executor()
    request = pb.GetApprovalRequest(id=approval, caller=caller, roles=role)
    found: pb.Approval = (await operator.call(request)).approval
    lines = [_summary(found)]
    if found.own and found.state == pb.APPROVAL_STATE_APPROVED:  # Nobody else gets the result.
        response = told(found.call, await operator.skills(caller))
        lines.append(inert(response.reply))
        offer_files(response, operator.context, caller)
    operator.show(found, "\n".join(lines))
    return exit_status([found.call.response])


@approvals.command()
@operation
async def approve(
    operator: Operator, approval: Id, reason: Reason = "", caller: Caller = "", role: Roles = None
) -> int:
    """Run a waiting call once, as its asker. Exits with 1 unless it got done or started its job."""
    await operator.reach_executor()
    request = pb.ApproveRequest(id=approval, caller=caller, roles=role, reason=reason)
    found: pb.Approval = (await operator.call(request)).approval

    async def look() -> tuple[Step, str]:
        asked = pb.GetApprovalRequest(id=approval, caller=caller, roles=role)
        return (await operator.call(asked)).approval.call, ""

    answer = found.call.response
    if operator.owns_executor and answer.outcome == OUTCOME_RUNNING and not answer.replayed:
        answer.CopyFrom((await ended(answer.job_id, look)).response)
    again = "\nIt had been approved before, and nothing ran now." * answer.replayed
    operator.show(found, _summary(found) + again)
    return int(answer.outcome not in (OUTCOME_DONE, OUTCOME_RUNNING))


@approvals.command()
@operation
async def refuse(
    operator: Operator, approval: Id, reason: Reason = "", caller: Caller = "", role: Roles = None
) -> None:
    """End a waiting call unrun. If it is your own, that withdraws it."""
    await operator.reach_executor()
    request = pb.RefuseRequest(id=approval, caller=caller, roles=role, reason=reason)
    found = (await operator.call(request)).approval
    operator.show(found, _summary(found))


def _summary(approval: pb.Approval) -> str:
    asker = f", asked by {approval.caller}" * bool(approval.caller)
    lines = f"{approval.id}{asker}: {_call(approval)}", _standing(approval)
    return "\n".join(map(one_line, lines))


def _call(approval: pb.Approval) -> str:
    language, call = language_of(approval.skill.card.name), approval.call
    words = Wording(language, in_language(call.response.names, language))
    hidden = f" (not shown: {', '.join(approval.hidden)})" * bool(approval.hidden)
    return words.call(approval.skill, from_struct(call.arguments)) + hidden


def _standing(approval: pb.Approval) -> str:
    if approval.state == pb.APPROVAL_STATE_WAITING:
        return f"waits for {' and '.join(approval.roles)} until {when(approval.expire_time)}"
    said = enum_name(pb.ApprovalState, approval.state)
    said += f" by {approval.approver}" * bool(approval.approver)
    said += f" ({approval.reason})" * bool(approval.reason)
    ran = approval.state == pb.APPROVAL_STATE_APPROVED
    return f"{said}; {how_it_ended(approval.call.response) if ran else 'nothing ran'}"
