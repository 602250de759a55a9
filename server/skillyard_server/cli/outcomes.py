"""What a command says and returns once a skill has been called."""

import asyncio
import shlex
from collections.abc import Awaitable, Callable, Iterable

from skillyard.replies.outcomes import OPEN
from skillyard_protos.v1.executor_pb2 import (
    OUTCOME_DONE,
    OUTCOME_RUNNING,
    ExecuteResponse,
    Fault,
    Step,
)
from skillyard_protos.v1.job_pb2 import Job
from skillyard_protos.v1.router_pb2 import HandleResponse
from skillyard_protos.values import enum_name, outcome_name
from skillyard_server.app.context import Context
from skillyard_server.cli.terminal import status
from skillyard_server.evaluation.text import one_line

NOT_ENDED = 3
"""An exit status. 2 is that of a wrong flag."""

_POLL_SECONDS = 0.25


def exit_status(answers: Iterable[ExecuteResponse]) -> int:
    undone = {answer.outcome for answer in answers} - {0, OUTCOME_DONE}
    return 1 if undone.difference(OPEN) else NOT_ENDED if undone else 0


def command_line(context: Context, caller: str, *words: str) -> str:
    """Another command, for the same server and caller."""
    flags = {name: context.flags.get(name) for name in ("skills", "data_dir", "config")}
    flags = ({"target": context.target} if context.target else flags) | {"caller": caller}
    given = (f"--{name.replace('_', '-')}={value}" for name, value in flags.items() if value)
    return shlex.join(["skillyard", *words, *given])


def offer_files(response: HandleResponse, context: Context, caller: str) -> None:
    for file in (part.file for part in response.parts if part.HasField("file")):
        saving = command_line(context, caller, "download", file.id)
        status.say(f"To save {one_line(file.name)}: {saving}")


def how_it_ended(answer: ExecuteResponse) -> str:
    cause = answer.failure or enum_name(Fault, answer.fault) * bool(answer.fault)
    return ": ".join(filter(None, [outcome_name(answer), cause]))


def progress_of(job: Job) -> str:
    return one_line(f"{job.progress:.0%} " * job.HasField("progress") + job.note)


async def ended(job_id: str, look: Callable[[], Awaitable[tuple[Step, str]]]) -> Step:
    """For a job of this process's own executor. `look` gives its call, and how far it is."""
    status.say(f"Waiting for job {job_id}, which would end with this command. See --target.")
    said = ""
    while True:
        call, progress = await look()
        if call.response.outcome != OUTCOME_RUNNING:
            return call
        if progress != said:
            status.say(f"{job_id}: {(said := progress)}")
        await asyncio.sleep(_POLL_SECONDS)
