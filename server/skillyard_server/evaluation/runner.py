"""Takes labelled sentences through a release with no executor, and judges each."""

from collections.abc import Iterable, MutableMapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from skillyard import AsyncClient, InvalidRequestError
from skillyard.steps.gate import ACTING, SETTLED
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_READ, EFFECT_WRITE
from skillyard_protos.values import from_struct
from skillyard_server.evaluation.cases import Case, card_tests, stated_examples
from skillyard_server.evaluation.retries import ROW_TIMEOUT, route_with_retries
from skillyard_server.labels import Label
from skillyard_server.observability.progress import Progress, in_order, silent
from skillyard_skills.pack import Pack

if TYPE_CHECKING:
    from skillyard_server.release import Release
    from skillyard_server.routing.engine import Engine

_AT_ONCE = 8  # Few, since callers wait in the same queues.
# Both sides of a comparison must mean the same by "yesterday".
_NOW = datetime.now(UTC).astimezone()

# Serialised responses, by a release's id, the sentence and when it was said.
Answers = MutableMapping[tuple[str, str, datetime | None], bytes]


@dataclass(frozen=True)
class Take:
    case: Case
    commands: Sequence[pb.Command]
    pack: Pack

    @property
    def command(self) -> pb.Command:
        return self.commands[0]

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
    def is_task(self) -> bool:
        return bool(self.case.skill) and not self.case.negative

    @property
    def is_an_example(self) -> bool:
        """Of its own card in this pack, whatever else it is."""
        entry = self.pack.entries.get(self.case.skill or "")
        return bool(entry and self.case.text in entry.skill.card.examples)

    @property
    def settled(self) -> set[str]:
        """The skills that lack at most an argument or a yes."""
        return {command.skill for command in self.commands if command.decision in SETTLED}

    @property
    def hit(self) -> bool:
        return self.is_task and self.case.skill == self.first

    @cached_property
    def exact(self) -> bool:
        entry = self.pack.entries.get(self.case.skill or "")
        return self.case.is_exact(self.commands, entry.skill if entry else None)

    @property
    def acts(self) -> bool:
        return self.command.decision in ACTING

    @property
    def passes(self) -> bool:
        """A task's skill is the one taken or put first. Anything else triggers nothing wrong."""
        if self.is_task:
            return self.case.skill == self.chosen
        return not any(c.decision in SETTLED and self._is_wrong(c.skill) for c in self.commands)

    @property
    def turns(self) -> int:
        """For a speaker who answers every question. Zero if the task would not get done."""
        command, skill = self.command, self.case.skill
        taken = command.decision in SETTLED and command.skill == skill
        if not (self.is_task and (taken or skill in command.offers)):
            return 0
        effect = self.pack.entries[str(skill)].skill.effect
        unasked = command.decision == pb.DECISION_EXECUTE or (
            command.decision == pb.DECISION_ASK_ARGUMENT and effect == EFFECT_WRITE
        )
        questions = len(command.problems) if command.skill == skill else 0
        return 1 + (not taken) + questions + (effect != EFFECT_READ and not unasked)

    @property
    def wrong_write(self) -> bool:
        judged = self.commands[:1] if self.is_task else self.commands
        return any(
            command.decision == pb.DECISION_EXECUTE
            and self.pack.entries[command.skill].skill.effect == EFFECT_WRITE
            and (self._is_wrong(command.skill) or (self.case.is_a_call and not self.exact))
            for command in judged
        )

    def _is_wrong(self, skill: str) -> bool:
        return (skill == self.case.skill) == self.case.negative


def cases_of(packs: Sequence[Pack], rows: Iterable[Label]) -> list[Case]:
    """Deleting a test hides nothing. Where two packs label a sentence, the later one is right."""
    labels = {row.text: Case.of(row) for row in rows}
    negatives: dict[Case, None] = {}
    for pack in packs:
        tests = [replace(case, card_test=True) for case in card_tests(pack)]
        ruled_out = {(case.text, case.skill) for case in tests if case.negative}
        labels = {t: c for t, c in labels.items() if (t, c.skill) not in ruled_out}
        for case in (case for case in tests if not case.negative):
            row = labels.get(case.text)
            says_more = row and row.skill == case.skill and not case.is_a_call
            labels[case.text] = replace(row, card_test=True) if row and says_more else case
        negatives |= dict.fromkeys(case for case in tests if case.negative)
    wanted = {(case.text, case.skill) for case in labels.values()}
    # An example is not a test, so one that the last pack has dropped is not missed.
    examples = [case for case in stated_examples(packs[-1]) if case.text not in labels]
    return [*labels.values(), *(c for c in negatives if (c.text, c.skill) not in wanted), *examples]


def gate_cases(
    served: Pack, draft: Pack, rows: Iterable[Label], traffic: Iterable[Case] = ()
) -> list[Case]:
    """All that is known to be said: the tests, the rows, both packs' examples, and the traffic."""
    rows = list(rows)
    heard = {c.text: c for c in sorted(traffic, key=lambda case: case.vouched)}
    heard = {text: case for text, case in heard.items() if case.skill in served.entries}
    # Each is a better witness than the one before. The draft is none, since it is on trial.
    labels = {text: case.skill for text, case in heard.items() if case.vouched}
    labels |= dict(_examples(served))
    labels |= {case.text: case.skill for case in card_tests(served) if not case.negative}
    labels |= {row.text: row.skill for row in rows}

    cases = cases_of([served, draft], rows)
    tried = {(case.text, case.skill) for case in cases}
    cases += [Case(*each, example=True) for each in _examples(draft) if each not in tried]
    cases = [replace(c, vouched=labels.get(c.text, "") == c.skill) for c in cases]
    vouched = {case.text for case in cases if case.vouched and not case.negative}
    cases += [case for text, case in heard.items() if text not in labels]
    return cases + [
        Case(text, skill, watched=heard.get(text) != Case(text, skill))
        for text, skill in labels.items()
        if text not in vouched
    ]


def _examples(pack: Pack) -> list[tuple[str, str]]:
    return [(text, s.id) for s in pack.skills for text in dict.fromkeys(s.card.examples)]


async def rehearse(
    engine: "Engine",
    releases: Sequence["Release"],
    cases: Sequence[Case],
    progress: Progress = silent,
    answers: Answers | None = None,
) -> list[list[Take]]:
    """For each release, what became of each case. A sentence is encoded once for all of them.

    What is in `answers` is not routed again, and what is routed is added.
    """
    clients = [AsyncClient(engine.for_evaluation(each), timeout=ROW_TIMEOUT) for each in releases]
    known = {} if answers is None else answers

    async def take(case: Case, client: AsyncClient, release: "Release") -> Take:
        if not (answer := known.get(key := (release.id, case.text, case.now))):
            commands = await _decided(client, case)
            answer = known[key] = pb.HandleResponse(commands=commands).SerializeToString()
        return Take(case, pb.HandleResponse.FromString(answer).commands, release.pack)

    async def takes(case: Case) -> list[Take]:
        return [await take(case, *each) for each in zip(clients, releases, strict=True)]

    rows = []
    async for row in in_order(takes, cases, _AT_ONCE):
        rows.append(row)
        progress("Trying sentences", len(rows), len(cases))
    return [[row[at] for row in rows] for at in range(len(releases))]


async def _decided(client: AsyncClient, case: Case) -> Sequence[pb.Command]:
    try:
        return (await route_with_retries(client, case.text, now=case.now or _NOW)).response.commands
    except InvalidRequestError:
        return [pb.Command(decision=pb.DECISION_REJECT)]
