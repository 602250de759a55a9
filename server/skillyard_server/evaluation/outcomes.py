"""Routes sentences whose answer is known, and records what became of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from skillyard import AsyncClient, InvalidRequestError
from skillyard_server.patience import ROWS_AT_ONCE, route_patiently
from skillyard_server.progress import Progress, in_order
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


@dataclass(frozen=True)
class Outcome:
    case: Case
    decision: str
    ranking: Sequence[str] = ()
    confidence: float = 0.0
    triggered: Sequence[str] = ()
    """The skills settled on, over all the sentence's commands."""

    @property
    def right(self) -> bool:
        return self.within(1)

    def within(self, top: int) -> bool:
        return self.case.skill in self.ranking[:top]


def card_tests(pack: Pack) -> list[Case]:
    return [
        Case(text, skill, negative)
        for skill, entry in sorted(pack.entries.items())
        for negative, texts in ((False, entry.positives), (True, entry.negatives))
        for text in texts
    ]


async def outcomes_of(
    client: AsyncClient, cases: Sequence[Case], progress: Progress
) -> list[Outcome]:
    outcomes = []
    async for outcome in in_order(partial(_outcome, client), cases, ROWS_AT_ONCE):
        outcomes.append(outcome)
        progress("Evaluating", len(outcomes), len(cases))
    return outcomes


async def _outcome(client: AsyncClient, case: Case) -> Outcome:
    try:
        result = await route_patiently(client, case.text)
    except InvalidRequestError:
        return Outcome(case, "invalid")
    return Outcome(
        case,
        result.decision,
        [candidate.skill for candidate in result.candidates],
        round(result.confidence, 4),  # As `route` prints it, so that both give the same figures.
        [c.skill for c in result.commands if c.skill and c.decision in _TRIGGERING],
    )
