"""`skillyard chat`"""

import contextlib
import sys
from collections.abc import Collection
from functools import partial

from skillyard import AsyncClient, Result, SkillyardError
from skillyard_protos.v1.executor_pb2 import OUTCOME_RUNNING
from skillyard_server.app.context import Context
from skillyard_server.cli.command import MODELS, PACK, command
from skillyard_server.cli.flags import Caller, Explain, Roles, Scope, scope_of
from skillyard_server.cli.outcomes import command_line, offer_files
from skillyard_server.cli.output import explain_result, inert, show
from skillyard_server.cli.terminal import read_line, status

_FAREWELLS = ("/quit", "/exit", "quit", "exit", "退出")


@command("target", *PACK, *MODELS, stopping_is_normal=True)
async def chat(
    context: Context,
    explain: Explain = False,
    caller: Caller = "",
    role: Roles = None,
    scope: Scope = None,
) -> None:
    """Hold a dialogue, one line a turn: choose, supply, confirm, correct or cancel."""
    attributes, jobs = scope_of(scope), set[str]()
    async with context.client(executing=True, caller=caller, roles=role) as client:
        prompt = "> " if sys.stdin and sys.stdin.isatty() else ""
        if prompt:
            status.say("Say something. /quit or Ctrl-D ends the chat.")
        result: Result | None = None
        try:
            while (line := await read_line(prompt)) is not None and line.lower() not in _FAREWELLS:
                if not line:
                    continue
                try:
                    say = partial(client.answer, result) if result else client.ask
                    result = await say(line, scope=attributes)
                except SkillyardError as error:  # The question stands, and can be answered again.
                    status.say(f"skillyard: {error}")
                    continue
                if explain:
                    explain_result(result)
                show(inert(result.reply))
                offer_files(result.response, context, caller)
                jobs.update(command.execution.job_id for command in result.response.commands)
            if result and result.needs_confirmation:
                show(inert((await client.answer(result, "cancel")).reply))
        finally:
            await _tell_of_running(jobs - {""}, client, context, caller)


async def _tell_of_running(
    jobs: Collection[str], client: AsyncClient, context: Context, caller: str
) -> None:
    fate = "goes on" if context.target else "is cut off, since it ran here and not on a server"
    for job_id in sorted(jobs):
        with contextlib.suppress(SkillyardError):  # If it cannot be seen, it may be running.
            if (await client.job(job_id)).call.response.outcome != OUTCOME_RUNNING:
                continue
        showing = command_line(context, caller, "jobs", "show", job_id)
        status.say(f"Job {job_id} has not ended, and {fate}. For its outcome: {showing}")
