"""What the clients return: plain-Python views of the pipeline's messages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from skillyard.transport.json_values import with_bytes
from skillyard_protos.v1 import executor_pb2, router_pb2
from skillyard_protos.v1.file_pb2 import File
from skillyard_protos.v1.skill_pb2 import ArgumentProblem, Skill
from skillyard_protos.values import enum_name, from_struct, with_integers


@dataclass(frozen=True, repr=False)
class Command:
    """One command of a sentence, and what became of it."""

    message: router_pb2.Command
    _skills: Mapping[str, Skill] = field(default_factory=dict, kw_only=True, compare=False)

    @staticmethod
    def of(call: executor_pb2.Step, skills: Mapping[str, Skill]) -> "Command":
        """That of an approval's or a job's `call`."""
        message = router_pb2.Command(
            decision=router_pb2.DECISION_EXECUTE,
            reason=router_pb2.REASON_TRACKING,
            skill=call.skill,
            arguments=call.arguments,
            execution=call.response,
        )
        return Command(message, _skills=skills)

    @property
    def text(self) -> str:
        return self.message.text

    @property
    def decision(self) -> str:
        """execute, execute_logged, confirm, clarify, ask_argument or reject."""
        return enum_name(router_pb2.Decision, self.message.decision)

    @property
    def reason(self) -> str:
        """Why it was decided so: a value of `Reason`, such as confidence or negation."""
        return enum_name(router_pb2.Reason, self.message.reason)

    @property
    def skill(self) -> str | None:
        return self.message.skill or None

    @property
    def confidence(self) -> float:
        """The probability that the first candidate is right."""
        return self.message.confidence

    @property
    def call_confidence(self) -> float:
        """The probability that the skill and all of its arguments are right."""
        return self.message.call_confidence

    @property
    def candidates(self) -> Sequence[router_pb2.Candidate]:
        return self.message.candidates

    @property
    def offers(self) -> list[str]:
        """The skills to choose from, when the decision is clarify."""
        return list(self.message.offers)

    @property
    def arguments(self) -> dict[str, Any]:
        inputs = self._skills.get(self.message.skill, Skill()).inputs
        return with_integers(inputs, from_struct(self.message.arguments))

    @property
    def sources(self) -> Mapping[str, router_pb2.Source]:
        """For each argument, its `origin` and the `spans` of `text` that it was read from."""
        return self.message.sources

    @property
    def problems(self) -> Sequence[ArgumentProblem]:
        return self.message.problems

    @property
    def outcome(self) -> str | None:
        """done, failed, partial, unknown, needs_approval or running; None if nothing was sent."""
        outcome = self.message.execution.outcome
        return enum_name(executor_pb2.Outcome, outcome) if outcome else None

    @property
    def shadowed(self) -> bool:
        """Whether the outcome is failed only because nothing is written in shadow mode."""
        return self.message.execution.shadowed

    @property
    def output(self) -> dict[str, Any] | None:
        """What the executor returned, when the outcome is done."""
        done = self.message.execution
        outputs = self._skills.get(done.fallback or self.message.skill, Skill()).outputs
        values = with_bytes(outputs, with_integers(outputs, from_struct(done.result)))
        return values if self.outcome == "done" else None

    @property
    def approval_id(self) -> str | None:
        """Set if the call waits for a second person, or did."""
        return self.message.execution.approval_id or None

    @property
    def job_id(self) -> str | None:
        """Set if the call runs as a job, or did."""
        return self.message.execution.job_id or None

    @property
    def files(self) -> list[File]:
        """The result's files, and its tables as spreadsheets. `download` gets their contents."""
        return [attachment.file for attachment in self.message.execution.attachments]

    @property
    def stages(self) -> Sequence[router_pb2.Stage]:
        """Each step that ran, with its `name`, `outcome` and `duration`."""
        return self.message.stages

    def __repr__(self) -> str:
        call = f"{self.skill}({self.arguments})" if self.skill else self.reason
        return f"<{type(self).__name__} {self.decision} {call} outcome={self.outcome}>"


@dataclass(frozen=True, repr=False)
class Result(Command):
    """The answer to a sentence. Its own properties are those of the first command."""

    response: router_pb2.HandleResponse

    @property
    def reply(self) -> str:
        return self.response.reply

    @property
    def trace_id(self) -> str:
        return self.response.trace_id

    @property
    def release(self) -> str:
        return self.response.release

    @property
    def commands(self) -> list[Command]:
        return [Command(command, _skills=self._skills) for command in self.response.commands]

    @property
    def question(self) -> str | None:
        """What the reply asks: confirmation, choice, argument, suggestion, or nothing."""
        question = self.response.conversation.pending.question
        return enum_name(router_pb2.Question, question) if question else None

    @property
    def needs_confirmation(self) -> bool:
        return self.question == "confirmation"
