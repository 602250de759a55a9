"""The called system. It keeps a ledger, and at times refuses, breaks off or is slow."""

import contextvars
import random
from concurrent.futures import CancelledError
from dataclasses import dataclass

from loadtest.simulation.history import TURN, Entry, History, now
from loadtest.simulation.loop import sleep
from loadtest.simulation.vocabulary import JOBS, Command
from skillyard_skills.bindings.handler import Call, SkillError, UnreachableError

_PARTS = 3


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

    def carry_out(self, command: Command, call: Call) -> None:
        if self._fails("handler refused"):
            raise SkillError("interlock")
        if self._fails("handler unreachable"):
            raise UnreachableError("no route")
        if command.verb in JOBS:
            self._enter("BEGUN", self.history.begun, command, call.caller)
            self._take_long(command, call)
        self._enter("LEDGER", self.history.ledger, command, call.caller)
        if self._fails("handler crashed after writing"):
            raise RuntimeError("broke off")

    def _enter(self, title: str, entries: list[Entry], command: Command, caller: str) -> None:
        cause = TURN.get()
        assert cause
        entries.append(Entry(now(), command, caller, cause))
        self.history.busy_until[command] = now()
        self.history.note(f"  {title} {command}, for {caller}, by #{cause.message.number}")

    def _take_long(self, command: Command, call: Call) -> None:
        """Some jobs report no progress, and so cannot be stopped."""
        seconds, reports = self.chance.uniform(0.2, 4), self.chance.random() < 0.8
        for part in range(_PARTS):
            self.history.busy_until[command] = now() + seconds
            sleep(seconds)
            try:
                if reports:
                    call.progress(part / _PARTS, "working")
            except CancelledError:
                if self.fault_rate and self.chance.random() < 0.5:
                    self.history.fault("handler stopped without undoing")
                    raise
                raise SkillError("undone") from None

    def _fails(self, kind: str) -> bool:
        if fails := self.chance.random() < self.fault_rate / 3:
            self.history.fault(kind)
        return fails


PLANT = contextvars.ContextVar[Plant]("plant")


def call_plant(skill: str, call: Call, job: int, level: int) -> dict[str, int]:
    PLANT.get().carry_out(Command(skill, job, level), call)
    return {"job": job, "level": level}
