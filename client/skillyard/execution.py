"""Step 5: runs decided commands in order, and stops at the first that does not get done."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from skillyard.backend import Backend
from skillyard.catalog import Catalog
from skillyard.deadline import Deadline
from skillyard.errors import AnswerLostError, SkillyardError
from skillyard.gate import ACTING
from skillyard.stages import Stopwatch, word
from skillyard_protos.v1 import executor_pb2
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.executor_pb2 import OUTCOME_DONE, OUTCOME_FAILED, OUTCOME_UNKNOWN
from skillyard_protos.v1.skill_pb2 import EFFECT_READ

log = logging.getLogger("skillyard")


@dataclass(frozen=True)
class Execution:
    backend: Backend
    catalog: Catalog
    deadline: Deadline
    caller: str
    roles: Sequence[str]

    async def run(self, commands: Sequence[pb.Command], token: str = "") -> pb.Pending | None:
        """Fill in each command's `execution`. `token` confirms the first command."""
        for index, command in enumerate(commands):
            if command.decision not in ACTING or not self.catalog.skill(command.skill).bound:
                break
            watch = Stopwatch()
            try:
                if command.decision == pb.DECISION_CONFIRM and not token:
                    return await self._prepare(command, commands[index + 1 :])
                command.execution.CopyFrom(await self._execute(command, token))
            except SkillyardError as error:
                if index == 0:
                    raise
                # Raising now would hide the commands that did run.
                command.execution.outcome, command.execution.failure = OUTCOME_FAILED, str(error)
            outcome = command.execution.outcome
            watch.lap("execute", word(executor_pb2.Outcome, outcome))
            command.stages.extend(watch.take())
            if outcome != OUTCOME_DONE or command.execution.replayed:
                break
            token = ""
        return None

    async def _prepare(self, command: pb.Command, remaining: Sequence[pb.Command]) -> pb.Pending:
        request = executor_pb2.PrepareRequest(
            skill=command.skill, arguments=command.arguments, roles=self.roles, caller=self.caller
        )
        issued = await self.backend.prepare(request, self.deadline.left())
        return pb.Pending(
            command=command,
            confirmation_token=issued.confirmation_token,
            expire_time=issued.expire_time,
            remaining=remaining,
        )

    async def _execute(self, command: pb.Command, token: str) -> executor_pb2.ExecuteResponse:
        if command.decision == pb.DECISION_EXECUTE_LOGGED:
            log.info(
                "running %s at confidence %.2f: %r", command.skill, command.confidence, command.text
            )
        request = executor_pb2.ExecuteRequest(
            skill=command.skill,
            arguments=command.arguments,
            roles=self.roles,
            caller=self.caller,
            confirmation_token=token,
        )
        try:
            return await self.backend.execute(request, self.deadline.left())
        except AnswerLostError as error:
            harmless = self.catalog.skill(command.skill).effect == EFFECT_READ
            outcome = OUTCOME_FAILED if harmless else OUTCOME_UNKNOWN
            return executor_pb2.ExecuteResponse(outcome=outcome, failure=str(error))
