"""How speakers' commands ended, followed through their dialogues, and which calls failed."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from skillyard.steps.meta import is_meta
from skillyard_protos.v1 import trace_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_READ, EFFECT_WRITE, Skill
from skillyard_server.traces.commands import TAKEN, Kind

_REPEAT_SECONDS = 60
_CAUSES = 100
_FAILED = ("failed", "unknown", "partial")


@dataclass
class _Attempt:
    """One command of a speaker, through all of its turns."""

    latest: Any
    hindrance: str = ""
    """The first, by the name of its field in `Attempts`."""

    @property
    def is_done(self) -> bool:
        return self.latest.outcome in TAKEN

    @property
    def ending(self) -> str:
        if self.is_done:
            return self.hindrance or "first_try"
        if self.latest.outcome in _FAILED:
            return "failed"
        was_declined = self.latest.decision == "reject" and self.latest.kind == Kind.SENTENCE
        return "declined" if was_declined else "unfinished"

    def is_repeated_by(self, row: Any) -> bool:
        """Words that were not understood may have meant any skill."""
        last = self.latest
        alike = last.skill == row.skill or last.decision in ("reject", "clarify")
        soon = last.serial != row.serial and row.time - last.time <= _REPEAT_SECONDS
        return alike and soon and not self.is_done


def attempts(rows: Sequence[Any], skills: Mapping[str, Skill]) -> pb.Attempts:
    """`rows` are commands, oldest first. One that began before the first of them is left out."""
    unrunnable = {id for id, skill in skills.items() if is_meta(skill) or not skill.bound}
    found = (each for each in _followed(rows, skills) if each.latest.skill not in unrunnable)
    endings: dict[str, Any] = Counter(attempt.ending for attempt in found)
    return pb.Attempts(**endings, only_decided=sum(row.kind == Kind.DECIDED for row in rows))


def failures(rows: Iterable[Any]) -> Iterator[pb.Failure]:
    made = (row for row in rows if row.outcome in _FAILED and row.kind != Kind.RETOLD)
    causes = Counter((row.skill, row.outcome, row.fault) for row in made)
    for (skill, outcome, fault), count in causes.most_common(_CAUSES):
        yield pb.Failure(skill=skill, outcome=outcome, fault=fault, count=count)


def _followed(rows: Iterable[Any], skills: Mapping[str, Skill]) -> list[_Attempt]:
    found, last = list[_Attempt](), dict[str, _Attempt]()
    by_wording = dict[tuple[str, int], _Attempt]()
    for row in rows:
        attempt, before = by_wording.get((row.caller, row.wording)), last.get(row.caller)
        if row.kind == Kind.SENTENCE:
            repeats = before and before.is_repeated_by(row)
            found.append(attempt := _Attempt(row, "after_repeat" if repeats else ""))
        elif row.kind == Kind.CORRECTION and (attempt := before):
            attempt.hindrance = attempt.hindrance or "after_correction"
        elif not (row.kind == Kind.ANSWER and attempt):
            continue
        if _asks(row, skills.get(row.skill, Skill())):
            attempt.hindrance = attempt.hindrance or "after_question"
        attempt.latest = row
        last[row.caller] = by_wording[row.caller, row.wording] = attempt
    return found


def _asks(row: Any, skill: Skill) -> bool:
    """A card with any other effect demands its confirmation, however plain the sentence."""
    doubted = row.decision == "confirm" and skill.effect in (EFFECT_READ, EFFECT_WRITE)
    return doubted or row.decision in ("clarify", "ask_argument")
