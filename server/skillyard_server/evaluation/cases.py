"""Routes sentences whose answer is known, and records what became of each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Any, Self

from skillyard import AsyncClient, InvalidRequestError
from skillyard_protos.v1.router_pb2 import Command
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_protos.values import from_struct
from skillyard_server.evaluation.calls import are_true
from skillyard_server.evaluation.retries import ROWS_AT_ONCE, route_with_retries
from skillyard_server.labels import Label
from skillyard_server.observability.progress import Progress, in_order
from skillyard_skills.pack import Pack

# In each of these the router has settled on a skill; at most an argument or a yes is lacking.
_TRIGGERING = ("execute", "execute_logged", "confirm", "ask_argument")


@dataclass(frozen=True)
class Case:
    text: str
    skill: str | None
    """None for a sentence that no skill should take."""
    negative: bool = False
    """The sentence must not trigger `skill`. Which skill it should reach, if any, is not known."""
    card_test: bool = False
    arguments: Mapping[str, Any] | None = field(default=None, hash=False)
    """The true ones, if they are stated."""
    now: datetime | None = None
    example: bool = False
    """A card's example. The router has seen it, so its only figure is whole calls."""
    watched: bool = False
    """It counts only if it moves to a write, as does an example that a draft has dropped."""
    vouched: bool = field(default=True, compare=False)
    """False if `skill` is only the word of a draft, or of the router itself."""

    @classmethod
    def of(cls, label: Label) -> Self:
        return cls(label.text, label.skill, arguments=label.arguments, now=label.now)

    @property
    def is_a_call(self) -> bool:
        return bool(self.skill) and self.arguments is not None

    @property
    def is_unseen(self) -> bool:
        """A test or a labelled row."""
        return not (self.example or self.watched)

    def is_exact(self, commands: Sequence[Command], skill: Skill | None) -> bool:
        """`skill` is the contract of its own skill."""
        if self.arguments is None or skill is None or [c.skill for c in commands] != [self.skill]:
            return False
        return are_true(self.arguments, from_struct(commands[0].arguments), skill)


@dataclass(frozen=True)
class Outcome:
    case: Case
    decision: str
    ranking: Sequence[str] = ()
    confidence: float = 0.0
    triggered: Sequence[str] = ()
    """The skills settled on, over all the sentence's commands."""
    exact: bool = False
    arguments: Mapping[str, Any] = field(default_factory=dict)

    @property
    def right(self) -> bool:
        return self.within(1)

    def within(self, top: int) -> bool:
        return self.case.skill in self.ranking[:top]


def card_tests(pack: Pack) -> list[Case]:
    return [
        Case(text, skill, negative, arguments=None if negative else entry.test_arguments.get(text))
        for skill, entry in sorted(pack.entries.items())
        for negative, texts in ((False, entry.positives), (True, entry.negatives))
        for text in texts
    ]


def stated_examples(pack: Pack) -> list[Case]:
    return [
        Case(text, skill, arguments=arguments, example=True)
        for skill, entry in sorted(pack.entries.items())
        for text, arguments in entry.example_arguments.items()
    ]


async def outcomes_of(
    client: AsyncClient, cases: Sequence[Case], progress: Progress
) -> list[Outcome]:
    outcomes, skills = [], {skill.id: skill for skill in await client.skills()}
    async for outcome in in_order(partial(_outcome, client, skills), cases, ROWS_AT_ONCE):
        outcomes.append(outcome)
        progress("Evaluating", len(outcomes), len(cases))
    return outcomes


async def _outcome(client: AsyncClient, skills: Mapping[str, Skill], case: Case) -> Outcome:
    try:
        result = await route_with_retries(client, case.text, now=case.now)
    except InvalidRequestError:
        return Outcome(case, "invalid")
    return Outcome(
        case,
        result.decision,
        [candidate.skill for candidate in result.candidates],
        round(result.confidence, 4),  # As `route` prints it, so that both give the same figures.
        [c.skill for c in result.commands if c.skill and c.decision in _TRIGGERING],
        case.is_exact(result.response.commands, skills.get(case.skill or "")),
        result.arguments,
    )
