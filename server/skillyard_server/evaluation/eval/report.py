"""Sums outcomes up into the figures of `skillyard eval`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from skillyard.text.normalize import fold
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_protos.values import with_integers
from skillyard_server.evaluation.metrics import Bin, calibration_error, coverage, reliability
from skillyard_server.evaluation.outcome import Outcome
from skillyard_server.evaluation.text import length_of

_BANDS = ((0, 5), (6, 10), (11, 20), (21, 40), (41, None))
_STEADY_ROWS = 100


@dataclass(frozen=True)
class Rate:
    count: int
    of: int
    share: float | None = field(init=False)
    """None when there is no row to measure it on."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "share", self.count / self.of if self.of else None)

    def __str__(self) -> str:
        return "no rows" if self.share is None else f"{self.share:.1%} ({self.count} of {self.of})"


@dataclass(frozen=True)
class Confusion:
    expected: str
    got: str
    sentences: list[str]


@dataclass(frozen=True)
class Trigger:
    """A sentence that reached a skill that it should not have."""

    text: str
    skill: str
    confidence: float


@dataclass(frozen=True)
class Band:
    length: str
    errors: Rate


@dataclass(frozen=True)
class Misreading:
    """A sentence that reached its skill, and not its arguments."""

    text: str
    skill: str
    decision: str
    expected: Mapping[str, Any]
    got: Mapping[str, Any]


@dataclass(frozen=True)
class Calls:
    """Of the sentences that state their arguments."""

    exact: Rate
    done: Rate
    wrong: Rate
    """Of those that are acted on, and of the out-of-scope ones that are."""
    misread: list[Misreading]
    """Those that are acted on come first."""

    @property
    def figures(self) -> dict[str, str]:
        rates = {"Exact calls": self.exact, "Done at once": self.done, "Wrong calls": self.wrong}
        return {name: str(rate) for name, rate in rates.items()}


@dataclass(frozen=True)
class Dialogues:
    success: Rate
    argument_completeness: Rate
    turns_per_task: float | None
    """Among the tasks that succeeded."""
    wrong_writes: int
    failed: list[list[str]]
    """For each task, what was said and what was replied, in turn."""

    @property
    def figures(self) -> dict[str, str]:
        return {
            "Task success": str(self.success),
            "Argument completeness": str(self.argument_completeness),
            "Turns per task": f"{self.turns_per_task:.2f}" if self.turns_per_task else "no rows",
            "Wrong writes": str(self.wrong_writes),
        }


@dataclass(frozen=True)
class Report:
    rows: int
    top1: Rate
    top3: Rate
    coverage: Rate
    false_triggers: Rate
    """Of the out-of-scope and the negative sentences."""
    wrong_triggers: Rate
    """Of the in-scope sentences: the router settled on other skills only."""
    clarifications: Rate
    rejections: Rate
    """Of the in-scope sentences."""
    calibration_error: float | None
    reliability: list[Bin]
    confusions: list[Confusion]
    """The most frequent first."""
    falsely_triggered: list[Trigger]
    """The most confident first."""
    by_length: list[Band]
    decisions: dict[str, int]
    notes: list[str]
    calls: Calls | None = None
    """None if no sentence states its arguments."""
    dialogues: Dialogues | None = None

    @property
    def figures(self) -> dict[str, str]:
        error = self.calibration_error
        routing = {
            "Top-1": str(self.top1),
            "Top-3": str(self.top3),
            "Coverage at 5% error": str(self.coverage),
            "Calibration error": "no rows" if error is None else f"{error:.3f}",
            "False triggers": str(self.false_triggers),
            "Wrong skill triggered": str(self.wrong_triggers),
            "Clarification rate": str(self.clarifications),
            "Rejected in scope": str(self.rejections),
        }
        calls = self.calls.figures if self.calls else {}
        return calls | routing | (self.dialogues.figures if self.dialogues else {})


def report_of(outcomes: Sequence[Outcome], seen: Iterable[str] = ()) -> Report:
    """`seen` are the sentences that the router was built or fitted from."""
    labelled = [each for each in outcomes if not (each.case.negative or each.case.example)]
    in_scope = [each for each in labelled if each.case.skill]
    unwanted = [each for each in outcomes if each.case.negative or not each.case.skill]
    confidences, right = [_confidence(o) for o in labelled], [o.hit for o in labelled]
    covered = round(coverage(confidences, right, len(in_scope)) * len(in_scope))
    triggers = [Trigger(o.case.text, s, _confidence(o)) for o in unwanted if (s := o.false_trigger)]
    return Report(
        rows=len(outcomes),
        top1=_rate(in_scope, lambda o: o.hit),
        top3=_rate(in_scope, lambda o: o.case.skill in [c.skill for c in o.command.candidates[:3]]),
        coverage=Rate(covered, len(in_scope)),
        false_triggers=Rate(len(triggers), len(unwanted)),
        wrong_triggers=_rate(in_scope, lambda o: o.settled and o.case.skill not in o.settled),
        clarifications=_rate(labelled, lambda o: o.decision == "clarify"),
        rejections=_rate(in_scope, lambda o: o.decision == "reject"),
        calibration_error=calibration_error(confidences, right) if labelled else None,
        reliability=reliability(confidences, right),
        confusions=_confusions(in_scope),
        falsely_triggered=sorted(triggers, key=lambda trigger: -trigger.confidence),
        by_length=[_band(in_scope, low, high) for low, high in _BANDS],
        decisions=dict(Counter(each.decision for each in outcomes).most_common()),
        notes=_notes(labelled, set(map(fold, seen)), sum(each.case.example for each in outcomes)),
        calls=_calls(outcomes),
    )


def _calls(outcomes: Sequence[Outcome]) -> Calls | None:
    if not (calls := [each for each in outcomes if each.case.is_a_call]):
        return None
    judged = [*calls, *(each for each in outcomes if not each.case.skill)]
    misread = [o for o in calls if o.hit and not o.exact and o.decision != "reject"]
    return Calls(
        exact=_rate(calls, lambda o: o.exact),
        done=_rate(calls, lambda o: o.exact and o.acts),
        wrong=_rate([o for o in judged if o.acts], lambda o: not o.exact),
        misread=[_misreading(o) for o in sorted(misread, key=lambda o: not o.acts)],
    )


def _misreading(outcome: Outcome) -> Misreading:
    case, inputs = outcome.case, outcome.skills.get(outcome.chosen, Skill()).inputs
    got = with_integers(inputs, outcome.arguments)
    return Misreading(case.text, str(case.skill), outcome.decision, case.arguments or {}, got)


def _rate(outcomes: Sequence[Outcome], holds: Callable[[Outcome], object]) -> Rate:
    return Rate(sum(bool(holds(each)) for each in outcomes), len(outcomes))


def _confidence(outcome: Outcome) -> float:
    """As `route` prints it, so that both give the same figures."""
    return round(outcome.command.confidence, 4)


def _confusions(in_scope: Sequence[Outcome]) -> list[Confusion]:
    sentences: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for each in in_scope:
        if each.first and not each.hit:
            sentences[str(each.case.skill), each.first].append(each.case.text)
    pairs = sorted(sentences, key=lambda pair: (-len(sentences[pair]), pair))
    return [Confusion(*pair, sentences[pair]) for pair in pairs]


def _band(in_scope: Sequence[Outcome], low: int, high: int | None) -> Band:
    lengths = ((each, length_of(each.case.text)) for each in in_scope)
    rows = [each for each, length in lengths if low <= length <= (high or length)]
    name = f"{low} to {high}" if high else f"{low} and up"
    return Band(name, _rate(rows, lambda o: not o.hit))


def _notes(labelled: Sequence[Outcome], seen: set[str], examples: int) -> list[str]:
    notes = []
    if repeated := sum(fold(each.case.text) in seen for each in labelled):
        notes.append(
            f"{repeated} of the sentences are also examples or fitted rows, which flatters the "
            "figures."
        )
    if invalid := sum(each.decision == "invalid" for each in labelled):
        notes.append(f"{invalid} of the sentences were refused as invalid, and count as misses.")
    if all(each.case.skill for each in labelled):
        notes.append("No row is labelled out of scope, so coverage and calibration leave that out.")
    if len(labelled) < _STEADY_ROWS:
        notes.append(f"With fewer than {_STEADY_ROWS} labelled rows, the figures are rough.")
    if examples:
        notes.append(f"{examples} of the whole calls are the cards' own examples.")
    return notes
