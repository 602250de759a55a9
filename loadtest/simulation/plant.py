"""The called system. It keeps a ledger, and at times refuses, breaks off or is slow."""

import contextvars
import random
from dataclasses import dataclass

from loadtest.simulation.history import TURN, Entry, History, now
from loadtest.simulation.vocabulary import Command
from skillyard_skills.bindings.handler import Call, SkillError, UnreachableError


@dataclass(frozen=True)
class Plant:
    history: History
    chance: random.Random
    fault_rate: float

    def lag(self) -> tuple[float, float]:
        """The seconds before a call takes effect, and after. A skill's timeout is ten."""
        if not self._fails("handler slow"):
            return 0.0, 0.0
        seconds = self.chance.uniform(1, 40)
        return self.chance.choice([(seconds, 0.0), (0.0, seconds)])

    def carry_out(self, command: Command, caller: str) -> None:
        if self._fails("handler refused"):
            raise SkillError("interlock")
        if self._fails("handler unreachable"):
            raise UnreachableError("no route")
        cause = TURN.get()
        assert cause
        self.history.ledger.append(Entry(now(), command, caller, cause))
        self.history.note(f"  LEDGER {command}, for {caller}, by #{cause.message.number}")
        if self._fails("handler crashed after writing"):
            raise RuntimeError("broke off")

    def _fails(self, kind: str) -> bool:
        if fails := self.chance.random() < self.fault_rate / 3:
            self.history.fault(kind)
        return fails


PLANT = contextvars.ContextVar[Plant]("plant")


def call_plant(skill: str, call: Call, job: int, level: int) -> dict[str, int]:
    PLANT.get().carry_out(Command(skill, job, level), call.caller)
    return {"job": job, "level": level}
