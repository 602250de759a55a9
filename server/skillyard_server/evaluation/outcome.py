"""What the router made of one test case, and whether that was right."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from skillyard.steps.gate import ACTING, SETTLED
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_READ, EFFECT_WRITE, Skill
from skillyard_protos.values import enum_name, from_struct
from skillyard_server.evaluation.calls import are_true
from skillyard_server.evaluation.cases import Case


@dataclass(frozen=True)
class Outcome:
    case: Case
    commands: Sequence[pb.Command]
    """Empty if the sentence was refused as invalid."""
    skills: Mapping[str, Skill]
    """The router's, by id."""

    @property
    def command(self) -> pb.Command:
        return self.commands[0] if self.commands else pb.Command(decision=pb.DECISION_REJECT)

    @property
    def decision(self) -> str:
        return enum_name(pb.Decision, self.command.decision) if self.commands else "invalid"

    @property
    def first(self) -> str:
        return next((candidate.skill for candidate in self.command.candidates), "")

    @property
    def likely(self) -> str:
        """The first candidate, if it is more likely right than wrong."""
        return self.first if self.command.confidence > 0.5 else ""

    @property
    def chosen(self) -> str:
        """Empty if it was declined."""
        return self.command.skill

    @cached_property
    def arguments(self) -> dict[str, Any]:
        return from_struct(self.command.arguments)

    @property
    def settled(self) -> set[str]:
        """The skills that lack at most an argument or a yes."""
        return {command.skill for command in self.commands if command.decision in SETTLED}

    @property
    def hit(self) -> bool:
        return self.case.is_task and self.case.skill == self.first

    @cached_property
    def exact(self) -> bool:
        stated, skill = self.case.arguments, self.skills.get(self.case.skill or "")
        if stated is None or skill is None or [c.skill for c in self.commands] != [skill.id]:
            return False
        return are_true(stated, self.arguments, skill)

    @property
    def acts(self) -> bool:
        return self.command.decision in ACTING

    @property
    def false_trigger(self) -> str:
        """The first skill that it settled on and should not have. Empty if there is none."""
        settled = (command.skill for command in self.commands if command.decision in SETTLED)
        return next(filter(self._is_wrong, settled), "")

    @property
    def passes(self) -> bool:
        """A task's skill is the one taken or put first. Anything else triggers nothing wrong."""
        return self.case.skill == self.chosen if self.case.is_task else not self.false_trigger

    @property
    def turns(self) -> int:
        """For a speaker who answers every question. Zero if the task would not get done."""
        command, skill = self.command, self.case.skill
        taken = command.decision in SETTLED and command.skill == skill
        if not (self.case.is_task and (taken or skill in command.offers)):
            return 0
        effect = self.skills[str(skill)].effect
        unasked = command.decision == pb.DECISION_EXECUTE or (
            command.decision == pb.DECISION_ASK_ARGUMENT and effect == EFFECT_WRITE
        )
        questions = len(command.problems) if command.skill == skill else 0
        return 1 + (not taken) + questions + (effect != EFFECT_READ and not unasked)

    @property
    def wrong_write(self) -> bool:
        judged = self.commands[:1] if self.case.is_task else self.commands
        return any(
            command.decision == pb.DECISION_EXECUTE
            and self.skills[command.skill].effect == EFFECT_WRITE
            and (self._is_wrong(command.skill) or (self.case.is_a_call and not self.exact))
            for command in judged
        )

    def _is_wrong(self, skill: str) -> bool:
        return (skill == self.case.skill) == self.case.negative
