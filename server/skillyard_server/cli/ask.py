"""`skillyard ask`"""

import sys
from typing import Annotated

from typer import Argument, Option

from skillyard import AsyncClient
from skillyard.text.language import matches
from skillyard.text.normalize import check_text, fold
from skillyard_protos.v1.executor_pb2 import FAULT_REFUSED, OUTCOME_RUNNING, Step
from skillyard_protos.v1.router_pb2 import (
    TRACKING_KIND_APPROVE,
    TRACKING_KIND_CANCEL,
    TRACKING_KIND_REFUSE,
    Command,
    HandleResponse,
)
from skillyard_server.app.context import Context
from skillyard_server.cli.command import MODELS, PACK, command
from skillyard_server.cli.flags import AsJson, Caller, Chosen, Explain, Roles, Scope, scope_of
from skillyard_server.cli.outcomes import ended, exit_status, how_it_ended, offer_files, progress_of
from skillyard_server.cli.output import explain_result, inert, json_of, show, show_json
from skillyard_server.cli.terminal import read_line, status
from skillyard_server.results.calls import is_cancelled, told


@command("target", *PACK, *MODELS)
async def ask(
    context: Context,
    text: Annotated[str, Argument(help="The sentence.")],
    yes: Annotated[bool, Option("--yes", "-y", help="Confirm without being asked.")] = False,
    explain: Explain = False,
    skill: Chosen = None,
    caller: Caller = "",
    role: Roles = None,
    scope: Scope = None,
    as_json: AsJson = False,
) -> int:
    """Run the whole pipeline once. Exits with 1 if a skill was called and did not get done, and
    with 3 if it waits for approval or goes on as a job."""
    check_text(text, sys.maxsize if context.target else context.settings.max_text_length)
    attributes = scope_of(scope)

    def tell(response: HandleResponse) -> None:
        (status.say if as_json else show)(inert(response.reply))
        offer_files(response, context, caller)

    async with context.client(executing=True, skill=skill, caller=caller, roles=role) as client:
        result = await client.ask(text, skill=skill, scope=attributes)
        while True:
            if explain:
                explain_result(result)
            tell(result.response)
            if not result.needs_confirmation:
                break
            result = await client.answer(result, "yes" if yes or await _confirmed() else "no")
        if result.question:
            status.say("To answer questions like this one, use `skillyard chat`.")
        response = result.response
        for started in () if context.target else filter(_started_a_job, response.commands):
            call = await _job_ended(client, started)
            started.execution.CopyFrom(call.response)
            if started.tracking.kind:  # An approver is given no result.
                later = HandleResponse(reply=how_it_ended(call.response))
            else:
                skills = {each.id: each for each in await client.skills()}
                later = told(call, skills, response.conversation.language)
            tell(later)
            response.reply = later.reply
            response.ClearField("parts")
            response.parts.extend(later.parts)
    if as_json:
        show_json({k: v for k, v in json_of(response).items() if k != "conversation"})
    return exit_status(c.execution for c in response.commands if not _was_stopped_as_asked(c))


async def _confirmed() -> bool:
    """Anything but a plain yes is a no, the end of input included."""
    if (line := await read_line("[y/N] ")) is None:
        status.say("no answer; --yes confirms without asking")
    return matches("affirmative", fold(line or ""))


async def _job_ended(client: AsyncClient, started: Command) -> Step:
    async def look() -> tuple[Step, str]:
        if started.tracking.kind:  # The job is its asker's, and an approver sees only the approval.
            return (await client.approval(started.execution.approval_id)).call, ""
        job = await client.job(started.execution.job_id)
        return job.call, progress_of(job)

    return await ended(started.execution.job_id, look)


def _started_a_job(done: Command) -> bool:
    acted = done.tracking.kind in (0, TRACKING_KIND_APPROVE) and not done.execution.replayed
    return acted and done.execution.outcome == OUTCOME_RUNNING


def _was_stopped_as_asked(done: Command) -> bool:
    if done.tracking.kind == TRACKING_KIND_REFUSE and done.execution.fault == FAULT_REFUSED:
        return True
    return done.tracking.kind == TRACKING_KIND_CANCEL and is_cancelled(done.execution)
