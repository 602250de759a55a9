"""All that the judge may see of a dialogue: what was said and answered, the ledger, the audit."""

import asyncio
import contextvars
from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto

from loadtest.simulation.vocabulary import READS, Command


class Act(Enum):
    COMMAND = auto()
    YES = auto()
    NO = auto()
    CORRECTION = auto()
    ANSWER = auto()
    ASIDE = auto()
    # The rest are about approvals and jobs.
    INBOX = auto()
    APPROVE = auto()
    REFUSE = auto()
    STATUS = auto()
    STOP = auto()
    REVIEW = auto()
    """A last question, when all has settled."""


@dataclass(eq=False)
class Message:
    """One thing that a speaker says, however often it is then delivered."""

    caller: str
    act: Act
    text: str
    base: "Turn | None"
    """The turn whose reply it answers, and whose conversation it carries."""
    commands: tuple[Command, ...] = ()
    """The new commands that it gives."""
    level: int = 0
    """What it gives as an answer or a correction."""
    number: int = 0
    request_id: str = ""
    about: tuple[str, ...] = ()
    """The approvals and jobs that it points at, by their ids or by a place in a list."""
    apart: bool = False
    """Whether it is outside the dialogue's main conversation."""


@dataclass(eq=False)
class Turn:
    """One delivery of a message to a server. If that is killed, there is no reply and no error."""

    message: Message
    began: float
    ended: float = float("inf")
    reply: str = ""
    conversation: bytes = b""
    error: Exception | None = None
    disturbed: bool = False
    """Whether one of its RPCs met a fault."""
    provisional: bool = False
    """Whether it gave up waiting for a call that another attempt may still be making."""


@dataclass(frozen=True)
class Entry:
    """A call that the plant carried out."""

    time: float
    command: Command
    caller: str
    cause: Turn


@dataclass(frozen=True)
class Record:
    """What the audit says of a write."""

    command: Command
    caller: str
    approver: str
    outcome: str


@dataclass
class History:
    calm: bool
    """No fault of any kind is injected."""
    turns: list[Turn] = field(default_factory=list)
    ledger: list[Entry] = field(default_factory=list)
    begun: list[Entry] = field(default_factory=list)
    """The jobs that the plant took up. Those that it finished are in the ledger too."""
    busy_until: dict[Command, float] = field(default_factory=dict)
    audit: list[Record] = field(default_factory=list)
    faults: Counter[str] = field(default_factory=Counter)
    transcript: list[str] = field(default_factory=list)

    @property
    def writes(self) -> list[Entry]:
        return [entry for entry in self.ledger if entry.command.verb not in READS]

    @property
    def changes(self) -> list[Entry]:
        """The writes, and the beginnings of the jobs that write."""
        return [e for e in (*self.begun, *self.ledger) if e.command.verb not in READS]

    def first_sent(self, message: Message) -> float:
        """A reply may be a stored one, and is then as old as this at most."""
        return min(turn.began for turn in self.turns if turn.message is message)

    def times_asked(self, command: Command) -> int:
        """A sentence that is delivered again with no `request_id` is asked again."""
        asking = [t for t in self.turns if any(c.job == command.job for c in t.message.commands)]
        return 1 if not asking or asking[0].message.request_id else len(asking)

    def note(self, text: str) -> None:
        indented = text.replace("\n", "\n" + " " * 16)
        self.transcript.append(f"{now():9.3f}  {indented}")

    def fault(self, kind: str, where: str = "") -> None:
        self.faults[kind] += 1
        self.note(f"  ! {kind} {where}".rstrip())


TURN = contextvars.ContextVar[Turn | None]("turn", default=None)
"""The turn that caused whatever is running."""


def now() -> float:
    return asyncio.get_running_loop().time()
