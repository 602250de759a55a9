"""Test cases: sentences whose answer is known, from cards, labelled rows and traffic."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Self

from skillyard_server.labels import Label
from skillyard_skills.pack import Pack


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
    writes_only: bool = False
    """It counts only if it moves to a write, as does an example that a draft has dropped."""
    verified: bool = field(default=True, compare=False)
    """False if `skill` is only the word of a draft, or of the router itself."""

    @classmethod
    def of(cls, label: Label) -> Self:
        return cls(label.text, label.skill, arguments=label.arguments, now=label.now)

    @property
    def is_task(self) -> bool:
        return bool(self.skill) and not self.negative

    @property
    def is_a_call(self) -> bool:
        return bool(self.skill) and self.arguments is not None

    @property
    def is_test(self) -> bool:
        """A card's test sentence or a labelled row."""
        return not (self.example or self.writes_only)


def card_tests(pack: Pack) -> list[Case]:
    cases = []
    for skill, entry in pack.routed.items():
        cases += [
            Case(
                text,
                skill,
                arguments=entry.test_arguments.get(text),
                now=entry.test_times.get(text),
            )
            for text in entry.positives
        ]
        cases += [Case(text, skill, negative=True) for text in entry.negatives]
    return cases


def stated_examples(pack: Pack) -> list[Case]:
    return [
        Case(text, skill, arguments=arguments, now=entry.example_times.get(text), example=True)
        for skill, entry in pack.routed.items()
        for text, arguments in entry.example_arguments.items()
    ]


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
    said = {c.text: c for c in sorted(traffic, key=lambda case: case.verified)}
    routed = served.routed
    said = {text: case for text, case in said.items() if case.skill in routed}
    # Each source of labels overrules those before it. The draft is none, since it is under test.
    labels = {text: case.skill for text, case in said.items() if case.verified}
    labels |= dict(_examples(served))
    labels |= {case.text: case.skill for case in card_tests(served) if not case.negative}
    labels |= {row.text: row.skill for row in rows}

    cases = cases_of([served, draft], rows)
    tried = {(case.text, case.skill) for case in cases}
    cases += [Case(*each, example=True) for each in _examples(draft) if each not in tried]
    cases = [replace(c, verified=labels.get(c.text, "") == c.skill) for c in cases]
    verified = {case.text for case in cases if case.verified and not case.negative}
    cases += [case for text, case in said.items() if text not in labels]
    return cases + [
        Case(text, skill, writes_only=said.get(text) != Case(text, skill))
        for text, skill in labels.items()
        if text not in verified
    ]


def _examples(pack: Pack) -> list[tuple[str, str]]:
    return [(text, s.id) for s in pack.routed_skills for text in dict.fromkeys(s.card.examples)]
