"""Decides which field each value in a sentence belongs to."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_server.arguments.fields import Field, Form, Kind, pattern_for
from skillyard_server.arguments.vocabulary import REACH, after, before, cue

_CLAUSE_END = re.compile(r"[,;!?]")


@dataclass(frozen=True)
class Fault:
    """Stands where a value would, for words that are meant for a field and do not fill it."""

    code: pb.ProblemCode.ValueType
    options: tuple[str, ...] = ()
    """The ids of the rows that the words may mean."""


INEXACT = Fault(pb.PROBLEM_CODE_INEXACT)
AMBIGUOUS = Fault(pb.PROBLEM_CODE_AMBIGUOUS)
UNKNOWN = Fault(pb.PROBLEM_CODE_UNKNOWN_CHOICE)
TOO_MANY = Fault(pb.PROBLEM_CODE_TOO_MANY)
INVALID = Fault(pb.PROBLEM_CODE_WRONG_TYPE)


@dataclass(frozen=True)
class Offer:
    """Words of the sentence that hold a value."""

    start: int
    end: int
    values: Mapping[Field, Any]
    """What they would mean to each field that can take them. Empty when none can."""
    faint: bool = False
    """The words may be no value at all, as the 一个 of 建一个工单 is none."""
    guessed: bool = False
    """No label, quotation or grammar marks the value, so a write that has it is confirmed."""
    line: int | None = None
    """Which object of a list it belongs in, where the sentence settles that."""

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    def only(self, fields: Sequence[Field]) -> "Offer":
        kept = {field: value for field, value in self.values.items() if field in fields}
        return replace(self, values=kept) if kept else self

    def without(self, field: Field) -> "Offer":
        """With no field left, the words are still there, as a value that has no place."""
        return replace(self, values={f: value for f, value in self.values.items() if f != field})


def settle(sentence: str, offers: Sequence[Offer], form: Form, answering: str) -> list[Offer]:
    """The offers that count, each narrowed to one field where the sentence says which."""
    firm = sorted((offer for offer in offers if not offer.faint), key=lambda offer: offer.start)
    settled: list[Offer] = []
    last: dict[Field, Offer] = {}
    for offer in firm:
        rivals = [last[field] for field in offer.values if field in last]
        previous = max(rivals, key=lambda rival: rival.end, default=None)
        named = labelled(sentence, offer, previous.end if previous else 0, list(offer.values))
        narrowed = offer.only(named)
        if previous and previous.end <= offer.start and previous in settled[-2:]:
            at = len(settled) - 1 - settled[::-1].index(previous)
            earlier, narrowed = _related(sentence, previous, narrowed, form)
            settled[at : at + 1] = [earlier] if earlier else []
        settled.append(narrowed)
        last |= dict.fromkeys(offer.values, narrowed)
    asked = [field for field in form.fields if field.name == answering]
    settled = [_by_direction(sentence, offer).only(asked) for offer in settled]
    filled = {field for offer in settled if len(offer.values) == 1 for field in offer.values}
    settled = [_by_elimination(offer, filled) for offer in settled]
    spoken_for = {field for offer in settled for field in offer.values}
    lacking = [
        field
        for field in form.fields
        if field not in spoken_for and (field.required or field in asked or len(form.fields) == 1)
    ]
    faint = (offer for offer in offers if offer.faint and offer.values.keys() & lacking)
    return settled + [offer.only(lacking).only(asked) for offer in faint]


def labelled(sentence: str, offer: Offer, since: int, fields: Sequence[Field]) -> list[Field]:
    """The one of `fields` that the words beside the offer name, if they name one."""
    if len(fields) < 2:
        return []
    lead = _CLAUSE_END.split(sentence[max(since, offer.start - REACH) : offer.start])[-1]
    marks = _marks(tuple(fields))
    ends = {f: max((m.end() for m in marks[f].finditer(lead)), default=0) for f in fields}
    if nearest := max(ends.values()):
        named = [field for field in fields if ends[field] == nearest]
        return named if len(named) == 1 else []
    link = after("before_trailing_label", sentence, offer.end)
    named = [f for f in fields if marks[f].match(sentence, link.end() if link else offer.end)]
    # 长5宽3 has only the first character of 长度 and of 宽度.
    named = [f for f in fields if lead and lead[-1] in _initials(f, fields)] or named
    return named if len(named) == 1 else []


@lru_cache(maxsize=1024)
def _marks(fields: tuple[Field, ...]) -> dict[Field, re.Pattern[str]]:
    """For each field, the parts of its labels that no other has: 上限 of 温度上限."""
    parts = {field: _parts(field) for field in fields}
    return {
        field: pattern_for(own.difference(*(parts[other] for other in fields if other != field)))
        for field, own in parts.items()
    }


def _parts(field: Field) -> set[str]:
    words = {word for name in field.names for word in re.findall(r"[a-z0-9]+|[^\x00-\x7f]+", name)}
    han = {word for word in words if not word.isascii()}
    pairs = {word[at : at + 2] for word in han for at in range(max(1, len(word) - 1))}
    return {part for part in (words - han) | pairs if not cue("no_label").fullmatch(part)}


def _initials(field: Field, fields: Sequence[Field]) -> set[str]:
    others = "".join(name for other in fields if other != field for name in other.names)
    return {name[0] for name in field.names if len(name) == 2 and not name.isascii()} - set(others)


def _related(sentence: str, first: Offer, second: Offer, form: Form) -> tuple[Offer | None, Offer]:
    """Two values in a row may be the ends of a range, an old and a new value, or list items."""
    between = sentence[first.end : second.start]
    starts = [field for field in first.values if field.side == "start" and field in second.values]
    ends = [field for field in second.values if field.side == "end"]
    if starts and ends and len(first.values) > 1 and cue("range").fullmatch(between):
        return first.only(starts), second.only(ends)
    shared = [field for field in first.values if field in second.values]
    if shared and _is_replaced(sentence, first, between, form):
        return None, second.only(shared)
    if all(field.parameter.repeated for field in shared) and cue("list").fullmatch(between):
        return first, second.only(shared)
    return first, second


def _is_replaced(sentence: str, old: Offer, between: str, form: Form) -> bool:
    """从70改成85. From one device to another is a range or a move, and both count."""
    if not form.writes or any(field.is_target for field in old.values):
        return False
    if len(old.values) > 1 and any(field.kind != Kind.NUMBER for field in old.values):
        return False
    if cue("replacing").fullmatch(between):
        return True
    return bool(before("before_old_value", sentence, old.start) and cue("to").fullmatch(between))


def _by_direction(sentence: str, offer: Offer) -> Offer:
    """从华北 is a source and 到华东 a destination. The 到 of 调到80 says nothing of the kind."""
    if len(offer.values) < 2 or any(field.kind == Kind.NUMBER for field in offer.values):
        return offer
    for direction, side in (("source", "start"), ("destination", "end")):
        if before(f"before_{direction}", sentence, offer.start):
            named = (f for f in offer.values if f.side == side or f.is_named(f"{direction}_field"))
            return offer.only(list(named))
    return offer


def _by_elimination(offer: Offer, filled: set[Field]) -> Offer:
    """A bare number goes to the one required field that is left, unless another has its unit."""
    left = [field for field in offer.values if field.required and field not in filled]
    if len(left) != 1 or left[0].kind != Kind.NUMBER:
        return offer
    traits = [(field.unit, field.is_id) for field in offer.values]
    return offer.only(left) if traits.count((left[0].unit, left[0].is_id)) == 1 else offer
