"""`skillyard jobs`"""

from typing import Annotated

import typer
from typer import Argument

from skillyard_protos.v1 import job_pb2 as pb
from skillyard_protos.v1.executor_pb2 import OUTCOME_RUNNING
from skillyard_server.cli.flags import Caller, Limit
from skillyard_server.cli.operate.operator import Operator, operation
from skillyard_server.cli.outcomes import (
    NOT_ENDED,
    exit_status,
    how_it_ended,
    offer_files,
    progress_of,
)
from skillyard_server.cli.output import inert, table, when
from skillyard_server.results.calls import is_cancelled, told

jobs = typer.Typer(name="jobs", help="Follow your calls that take minutes.", no_args_is_help=True)

Id = Annotated[str, Argument(metavar="ID", help="The job's id.")]


@jobs.command("list")
@operation
async def listing(operator: Operator, caller: Caller = "", limit: Limit = 100) -> None:
    """List your jobs, newest first."""
    await operator.reach_executor()
    found = await operator.listed(pb.ListJobsRequest(caller=caller), limit)
    rows = (
        (j.id, when(j.create_time), j.call.skill, how_it_ended(j.call.response), _progress(j))
        for j in found
    )
    heads = ["Job", "Started", "Skill", "Outcome", "Progress"]
    operator.show_list(found, table(heads, rows, "You have no jobs."))


@jobs.command()
@operation
async def show(operator: Operator, job: Id, caller: Caller = "") -> int:
    """Say how far a job is, or what came of it. Exits with 3 while it runs, and 1 if it failed."""
    await operator.reach_executor()
    found = (await operator.call(pb.GetJobRequest(id=job, caller=caller))).job
    await _show(operator, found, caller)
    return exit_status([found.call.response])


@jobs.command()
@operation
async def cancel(operator: Operator, job: Id, caller: Caller = "") -> int:
    """Ask a job to stop. Exits with 3 if it has yet to, and 1 if it ended in any other way."""
    await operator.reach_executor()
    found = (await operator.call(pb.CancelJobRequest(id=job, caller=caller))).job
    await _show(operator, found, caller)
    answer = found.call.response
    return NOT_ENDED if answer.outcome == OUTCOME_RUNNING else int(not is_cancelled(answer))


async def _show(operator: Operator, job: pb.Job, caller: str) -> None:
    response = told(job.call, await operator.skills(caller))
    operator.show(job, "\n".join(filter(None, [inert(response.reply), _progress(job)])))
    offer_files(response, operator.context, caller)


def _progress(job: pb.Job) -> str:
    said = progress_of(job) + " (asked to stop)" * job.cancel_requested
    return said.strip() if job.call.response.outcome == OUTCOME_RUNNING else ""
