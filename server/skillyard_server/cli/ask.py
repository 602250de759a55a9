"""`skillyard ask`"""

import sys
from typing import Annotated

from typer import Argument, Option

from skillyard import Backend
from skillyard.text.language import matches
from skillyard.text.normalize import check_text, fold
from skillyard.transport.deadline import DEFAULT_TIMEOUT
from skillyard_protos.v1.executor_pb2 import OUTCOME_RUNNING, Step
from skillyard_protos.v1.job_pb2 import GetJobRequest
from skillyard_protos.v1.router_pb2 import HandleResponse
from skillyard_server.app.context import Context
from skillyard_server.cli.command import MODELS, PACK, command
from skillyard_server.cli.flags import AsJson, Caller, Chosen, Explain, Roles, Scope, scope_of
from skillyard_server.cli.outcomes import ended, exit_status, offer_files, progress_of
from skillyard_server.cli.output import explain_result, inert, json_of, show, show_json
from skillyard_server.cli.terminal import read_line, status
from skillyard_server.results.calls import told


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

    async with context.speaking(executing=True, skill=skill, caller=caller, roles=role) as speaking:
        client, backend = speaking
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
        for answer in (each.execution for each in response.commands):
            if answer.outcome == OUTCOME_RUNNING and not context.target:
                skills = {each.id: each for each in await client.skills()}
                call = await _job_ended(backend, answer.job_id, caller)
                tell(later := told(call, skills, response.conversation.language))
                answer.CopyFrom(call.response)
                response.reply = later.reply
                response.ClearField("parts")
                response.parts.extend(later.parts)
    if as_json:
        show_json({k: v for k, v in json_of(response).items() if k != "conversation"})
    return exit_status(command.execution for command in response.commands)


async def _confirmed() -> bool:
    """Anything but a plain yes is a no, the end of input included."""
    if (line := await read_line("[y/N] ")) is None:
        status.say("no answer; --yes confirms without asking")
    return matches("affirmative", fold(line or ""))


async def _job_ended(backend: Backend, job_id: str, caller: str) -> Step:
    async def look() -> tuple[Step, str]:
        job = (await backend.get_job(GetJobRequest(id=job_id, caller=caller), DEFAULT_TIMEOUT)).job
        return job.call, progress_of(job)

    return await ended(job_id, look)
